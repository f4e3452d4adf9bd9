//! Lists the files of an archive. Nothing is unpacked under the names that it holds.

use std::io;

use super::part::{Origin, Part, Slice};

pub(super) struct Listing {
    pub members: Vec<Part>,
    /// Why the list may be short.
    pub damage: Option<io::Error>,
}

pub(super) fn zip_members(name: &str, slice: Slice) -> io::Result<Listing> {
    let archive = zip::ZipArchive::new(slice).map_err(|error| {
        io::Error::other(format!("the zip archive is cut off or damaged; fetch it again ({error})"))
    })?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        if entry.is_file() {
            let name = format!("{name}/{}", entry.name()?);
            members.push(Part {
                name,
                size: entry.size(),
                origin: Origin::ZipMember(archive.clone(), index),
            });
        }
    }
    Ok(Listing { members, damage: None })
}

pub(super) fn tar_members(name: &str, slice: Slice) -> io::Result<Listing> {
    let mut archive = tar::Archive::new(slice.clone());
    let mut members = Vec::new();
    let listed = archive.entries_with_seek()?.try_for_each(|entry| {
        let entry = entry?;
        let (offset, size) = (entry.raw_file_position(), entry.size());
        if entry.header().entry_type().is_file() {
            let name = format!(
                "{name}/{}",
                String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./")
            );
            members.push(Part { name, size, origin: Origin::Slice(slice.range(offset, size)) });
        }
        if offset.saturating_add(size) > slice.length() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(())
        }
    });
    Ok(Listing { members, damage: listed.err() })
}
