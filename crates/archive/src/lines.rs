//! A log's lines as JSON, whether the file is plain or compressed.

use std::io::{self, BufRead, BufReader, Read};

use remuda_proto::{Error, json, limits};
use serde_json::Value;

const ZSTD: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub struct Lines<'a> {
    text: Box<dyn BufRead + 'a>,
    /// Of the line that was read last, from 1.
    pub number: usize,
    pub bytes: u64,
    /// The number of a last line that was cut off.
    pub torn: Option<usize>,
}

/// JavaScript writes half a surrogate pair as an escape, which is no Unicode.
fn mend_surrogates(line: &mut [u8]) {
    let unit = |line: &[u8], at: usize| {
        u16::from_str_radix(str::from_utf8(line.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < line.len() {
        at += match (unit(line, at), unit(line, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 12,
            (Some(0xD800..0xE000), _) => {
                line[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 1 + usize::from(line[at] == b'\\'),
        };
    }
}

impl<'a> Lines<'a> {
    pub fn open(file: impl Read + 'a) -> io::Result<Self> {
        let (mut file, mut start) = (file, Vec::new());
        file.by_ref().take(ZSTD.len() as u64).read_to_end(&mut start)?;
        let (compressed, file) = (start == ZSTD, io::Cursor::new(start).chain(file));
        let bytes: Box<dyn Read> = if compressed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) };
        let text = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { text: Box::new(BufReader::with_capacity(64 << 10, text)), number: 0, bytes: 0, torn: None })
    }

    pub fn damage(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(format!(
            "line {} is damaged: {cause}. Export the session from dsh again, or cut the file before this line to import its start",
            self.number
        ))
    }

    /// The next line that is not blank.
    fn read(&mut self) -> Result<Option<Vec<u8>>, Error> {
        while self.torn.is_none() {
            let mut line = Vec::new();
            self.number += 1;
            match self.text.by_ref().take(limits::IMPORT_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
                Ok(0) => break,
                Ok(_) => {}
                // The last frame was being written.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => self.torn = Some(self.number),
                Err(error) => return Err(self.damage(error)),
            }
            self.bytes += line.len() as u64;
            if line.len() > limits::IMPORT_LINE_BYTES {
                return Err(Error::too_large(format!(
                    "line {} has more than {} bytes",
                    self.number,
                    limits::IMPORT_LINE_BYTES
                )));
            } else if self.bytes > limits::IMPORT_EXPANDED_BYTES {
                return Err(crate::upload::expands_too_far());
            } else if !line.trim_ascii().is_empty() {
                line.truncate(line.trim_ascii_end().len());
                line.drain(..line.len() - line.trim_ascii_start().len());
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    pub fn next(&mut self) -> Result<Option<(Vec<u8>, Value)>, Error> {
        let Some(mut line) = self.read()? else { return Ok(None) };
        let parsed = serde_json::from_slice(&line).or_else(|_| {
            mend_surrogates(&mut line);
            serde_json::from_slice(&line)
        });
        match parsed {
            Ok(value) if json::depth(&value) > limits::IMPORT_DEPTH => {
                Err(Error::too_large(format!("line {} is nested deeper than {}", self.number, limits::IMPORT_DEPTH)))
            }
            Ok(value) => Ok(Some((line, value))),
            Err(error) => {
                let (number, damage) =
                    (self.number, self.damage(format_args!("it is not JSON from column {} on", error.column())));
                if self.read()?.is_some() {
                    return Err(damage);
                }
                self.torn = Some(number);
                Ok(None)
            }
        }
    }
}
