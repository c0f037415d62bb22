//! Reads one log in dsh's format 4, an event at a time.

use std::io::Read;

use bytes::Bytes;
use remuda_log::State;
use remuda_proto::{
    Error, Millis,
    events::{Body, Event, FORMAT_VERSION, Header},
    json, limits,
    message::Author,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{authors, closing, lines::Lines, order};

/// The folds are held in memory, and stored in one piece.
const STATE_BYTES: usize = 64 * limits::MIB;

pub struct Entry {
    pub event: Event,
    /// The line as it was, unless a name had to be disowned or the file's shorthand spelt out.
    pub json: Bytes,
}

pub struct LogReader<'a> {
    lines: Lines<'a>,
    importer: &'a Author,
    pub header: Header,
    pub header_json: Vec<u8>,
    /// The folds of what was read so far.
    pub state: State,
    /// The `data` of an open `compaction/start`.
    compaction: Option<Value>,
    time: Millis,
    weighed_at: u64,
}

/// On disk, a run in `sourceEventSeqs` may be a pair of its ends. Returns whether there was one.
fn spell_out(event: &mut Value, seq: u64) -> bool {
    let Some(seqs) =
        event.get_mut("sourceEventSeqs").and_then(Value::as_array_mut).filter(|seqs| seqs.iter().any(Value::is_array))
    else {
        return false;
    };
    let run = |item: &Value| match (item[0].as_u64(), item[1].as_u64()) {
        (Some(first), Some(last)) if last < seq => (first..=last).map(Value::from).collect(),
        _ => vec![item.clone()],
    };
    *seqs = seqs.iter().flat_map(run).take(seq as usize).collect();
    true
}

impl<'a> LogReader<'a> {
    pub fn open(file: impl Read + 'a, importer: &'a Author) -> Result<Self, Error> {
        let foreign = || {
            Error::invalid(
                "this is no session of dsh: expected its ZIP, or a .jsonl or .jsonl.zstd log that starts with a header",
            )
        };
        let mut lines = Lines::open(file).map_err(|_| foreign())?;
        let (header_json, header) =
            lines.next().ok().flatten().filter(|(_, header)| header["type"] == "session").ok_or_else(foreign)?;
        match header["version"].as_u64() {
            Some(version) if version == u64::from(FORMAT_VERSION) => {}
            Some(older) if older < u64::from(FORMAT_VERSION) => {
                return Err(Error::invalid(format!(
                    "the log has format {older}, and Remuda reads format 4. Open the session in dsh 0.2.1 and export it, which gives format 4"
                )));
            }
            Some(newer) => {
                return Err(Error::invalid(format!(
                    "the log has format {newer}, and this Remuda reads only format 4; upgrade Remuda"
                )));
            }
            None => return Err(foreign()),
        }
        let header = Header::deserialize(header).ok().filter(|_| header_json.len() <= 4 * limits::NAME_BYTES);
        let header =
            header.ok_or_else(|| Error::invalid("line 1 is not a whole header; export the session from dsh again"))?;
        Ok(Self {
            time: header.created_at,
            lines,
            importer,
            header,
            header_json,
            state: State::default(),
            compaction: None,
            weighed_at: 0,
        })
    }

    /// The number of a last line that was cut off.
    pub fn torn(&self) -> Option<usize> {
        self.lines.torn
    }

    pub fn bytes(&self) -> u64 {
        self.lines.bytes
    }

    pub fn read(&mut self) -> Result<Option<Entry>, Error> {
        let Some((line, mut value)) = self.lines.next()? else { return Ok(None) };
        let is_plugins = value["type"].as_str().is_some_and(|name| name.starts_with("x-"));
        let disowned =
            !is_plugins && value.get_mut("data").is_some_and(|data| authors::disown_all(data, self.importer));
        let rewritten = spell_out(&mut value, self.state.cursor().next().0.unsigned_abs()) || disowned;
        let json = if rewritten { json::encode(&value) } else { line.into() };
        let event = Event::decode(&json).ok().filter(|_| value.is_object());
        let event = event.ok_or_else(|| self.lines.damage("it is no event with a type, a seq, a time and data"))?;
        order::check(&self.state, &event).map_err(|cause| self.lines.damage(cause))?;
        match event.body.name() {
            "compaction/start" => self.compaction = Some(value["data"].take()),
            "compaction/end" => self.compaction = None,
            _ => {}
        }
        self.state.apply(&event);
        self.time = event.time;
        if self.lines.bytes - self.weighed_at > STATE_BYTES as u64 / 2 {
            self.weighed_at = self.lines.bytes;
            if self.state.checkpoint().len() > STATE_BYTES {
                return Err(Error::too_large(format!(
                    "at line {}, more than {STATE_BYTES} bytes are queued or open",
                    self.lines.number
                )));
            }
        }
        Ok(Some(Entry { event, json }))
    }

    /// Once all is read: the events that close what is open, at the time of the last one.
    pub fn close(&mut self) -> Result<Vec<Entry>, Error> {
        let mut entries = Vec::new();
        while let Some(event) = closing::next(&self.state, self.compaction.as_ref(), self.time) {
            // Two jobs with one id, say, would never both settle.
            if entries.len() > 10_000 {
                return Err(self.lines.damage("what is open at the log's end cannot be closed"));
            }
            self.compaction.take_if(|_| event.body.name() == "compaction/end");
            // Read back, so that it counts here as it will in a replay.
            let json = json::encode(&event);
            let event = Event::decode(&json).unwrap_or(event);
            self.state.apply(&event);
            entries.push(Entry { json, event });
        }
        Ok(entries)
    }

    /// Adds an event of Remuda's own.
    pub fn append(&mut self, body: Body) -> Entry {
        let event = Event::new(self.state.cursor().next(), remuda_proto::now(), body);
        self.state.apply(&event);
        Entry { json: json::encode(&event), event }
    }
}
