//! An upload for import. Whatever is accepted must be closed so that nothing runs, and must read the same again.

#![no_main]

use remuda_archive::{LogReader, Upload, layout, markdown};
use remuda_log::{
    State,
    next::{Next, needs_work, next},
};
use remuda_proto::{
    Error,
    events::{Body, Event, Imported},
    message::Author,
};

fn import(bytes: &[u8]) -> Result<(), Error> {
    let importer = Author { id: "1".to_owned(), name: "Ann".to_owned(), email: String::new() };
    let mut upload = Upload::open(std::io::Cursor::new(bytes))?;
    for item in upload.logs.clone() {
        let (mut reader, mut entries) = (LogReader::open(upload.read(&item)?, &importer)?, Vec::new());
        while let Some(entry) = reader.read()? {
            entries.push(entry);
        }
        entries.extend(reader.close()?);
        entries.push(reader.append(Body::Imported(Imported::default())));
        assert!(next(&reader.state) == Next::Idle && !needs_work(&reader.state) && reader.state.pending.is_empty());

        let mut replayed = State::default();
        for entry in entries {
            let event = Event::decode(&entry.json).unwrap();
            assert!(layout::blobs(&event).iter().all(|(id, name)| layout::blob_at(name).as_ref() == Some(id)));
            markdown::render(&event);
            replayed.apply(&event);
        }
        assert_eq!(replayed.checkpoint(), reader.state.checkpoint());
        assert!(State::restore(replayed.cursor(), &replayed.checkpoint()).is_some());
        replayed.projections();
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(import(bytes)));
