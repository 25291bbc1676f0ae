//! The habits of the tools that mastered retail discs.

use std::collections::HashSet;
use std::ops::Range;

use discdig_core::{Audit, Claim, Owner, Result};

use super::{Observations, habits};
use crate::checklist::Disc;
use crate::checklist::unused::{Content, Spare};
use crate::opera::{Entry, Kind, SECTOR, TagTable, Volume};

habits! {
    ONE_TRACK "opera.one-track" "the disc has one track, and no CD audio";
    MEBIBYTES "opera.whole-mebibytes" "the volume is a whole number of mebibytes";
    ZERO_TAIL "opera.zero-tail" "a sector past the end of the volume is all zero";
    FILL "opera.fill" "a sector of the volume that nothing owns holds `iamaduck`";
    LABEL_FILL "opera.label-fill" "`iamaduck` follows the label in its block";
    AFTER_ROOT "opera.free-follows-root" "free space begins where a copy of the root ends";
    ONE_CLAIM "opera.one-claim" "a file or directory shares no block with an earlier one";
    ROOTS "opera.seven-roots" "the root has seven copies";
    DIRECTORIES "opera.three-directories" "a directory has three copies";
    FILES "opera.single-files" "a file has one copy, unless it is the label or the tag table";
    LABEL_FILE "opera.label-file" "the label is also a file, of type `*lbl`";
    IDS "opera.unique-ids" "no earlier record has the same identifier";
    TYPES "opera.type-is-extension" "a file's type is its extension, padded with spaces";
    NOT_EMPTY "opera.nothing-empty" "no file and no directory is empty";
    JUNK "opera.junk-alone" "a `junk` placeholder is alone in its directory";
    TAGS_LISTED "opera.tags-listed" "the length of `rom_tags` covers every tag";
    OS_SIZES "opera.os-sizes" "`os_code` and `misc_code` are listed at the size that their tags give";
    BOOT_SIZE "opera.boot-code-size" "`boot_code` is listed at the size that its tag gives";
    LAUNCH_TAG "opera.launch-tag" "a tag points at `LaunchMe`";
    DIGEST_FILE "opera.digest-file" "a tag points at `signatures`, which is 335,872 bytes long";
    DATE "opera.date" "the date tag, read as seconds since 1904, falls in 1993 to 1997";
    START_UP "opera.start-up" "`startopera`, `AppStartup` and `LaunchMe` are all there";
    IDLE_SCRIPT "opera.idle-app-startup" "`AppStartup` holds only comments";
}

const DIGEST_FILE_LENGTH: u32 = 335_872;

pub(crate) fn check(disc: Disc<'_>, audit: &mut Audit) -> Result<()> {
    let mut seen = Observations::default();
    if let Some((tracks, _)) = disc.tracks()? {
        seen.observe(&ONE_TRACK, tracks == 1, || {
            format!("the disc has {tracks} tracks, and a console boots only from one")
        });
    }
    space(disc, &mut seen)?;
    records(disc.volume, &mut seen);
    if let Some(table) = disc.volume.table() {
        tags(disc.volume, table, &mut seen);
    }
    disc.node.salvage(start_up(disc.volume, &mut seen))?;
    seen.settle(audit);
    Ok(())
}

fn space(disc: Disc<'_>, seen: &mut Observations) -> Result<()> {
    let (volume, places) = (disc.volume, disc.places());
    let end = u64::from(volume.label.blocks) * volume.block_size();
    seen.observe(&MEBIBYTES, end.is_multiple_of(1 << 20), || {
        format!("the volume's {} blocks are not a whole number of mebibytes", volume.label.blocks)
    });

    for Spare { range, is_slack, content, .. } in disc.unused()?.iter().flatten() {
        let sector = range.start / SECTOR;
        match (is_slack, content) {
            (_, Content::Unreadable) => {}
            (true, _) if volume.label_blocks.contains(&sector) => {
                seen.observe(&LABEL_FILL, *content == Content::Fill, || {
                    format!("the label in block {sector} is not followed by the mastering fill")
                })
            }
            (true, _) => {}
            _ if range.start >= end => seen.observe(&ZERO_TAIL, *content == Content::Zero, || {
                format!("sector {sector} lies past the volume and is not zero")
            }),
            _ => seen.observe(&FILL, *content == Content::Fill, || {
                format!("nothing owns sector {sector}, and it holds no fill; see --view leftovers")
            }),
        }
    }

    let is_root = |claim: &&&Claim| claim.path.is_empty() && claim.owner != Owner::System;
    let root_ends: HashSet<u64> =
        places.claims().iter().filter(is_root).map(|claim| claim.range.end).collect();
    // The second label has a fixed place, which a file may not fit in front of.
    let is_forced = |gap: &Range<u64>| volume.label_blocks.contains(&(gap.end / SECTOR));
    for gap in places.gaps(end.min(disc.size())).into_iter().filter(|gap| !is_forced(gap)) {
        seen.observe(&AFTER_ROOT, root_ends.contains(&gap.start), || {
            format!("the free space at sector {} does not follow a copy of the root", gap.start / SECTOR)
        });
    }
    let mut claimed_to = 0;
    for Claim { range, path, .. } in places.claims() {
        seen.observe(&ONE_CLAIM, range.start >= claimed_to, || {
            format!("/{path} begins at sector {}, inside something else", range.start / SECTOR)
        });
        claimed_to = claimed_to.max(range.end);
    }
    Ok(())
}

fn records(volume: &Volume, seen: &mut Observations) {
    let roots = volume.label.root_copies.len();
    seen.observe(&ROOTS, roots == 7, || format!("the number of copies of the root is {roots}"));
    let is_label = |file: &Entry| file.record.kind == *b"*lbl" && file.starts.contains(&0);
    seen.observe(&LABEL_FILE, volume.files().any(is_label), || "no file stands for the label".to_owned());

    let mut ids = HashSet::new();
    for entry @ Entry { path, record, inside, .. } in &volume.entries[1..] {
        let copies = || format!("the number of copies of {path} is {}", record.copies.len());
        seen.observe(&IDS, ids.insert(record.id), || {
            format!("{path} repeats the identifier {:#x}", record.id)
        });
        let is_empty = if record.is_directory() { inside.is_empty() } else { record.length == 0 };
        if entry.listing.as_ref().is_none_or(|listing| listing.error.is_none()) {
            seen.observe(&NOT_EMPTY, !is_empty, || format!("{path} is empty"));
        }
        if record.is_directory() {
            seen.observe(&DIRECTORIES, record.copies.len() == 3, copies);
            if volume.entries[inside.clone()].iter().any(|entry| entry.record.is_placeholder()) {
                seen.observe(&JUNK, inside.len() == 1, || {
                    format!("{path} has files, and still has its placeholder")
                });
            }
        } else if !is_label(entry) && !path.eq_ignore_ascii_case("rom_tags") {
            seen.observe(&FILES, record.copies.len() == 1, copies);
            let extension = record.name.as_str().rsplit_once('.').map_or("", |(_, extension)| extension);
            let padded = extension.bytes().chain(*b"    ").take(4);
            seen.observe(&TYPES, padded.eq(record.kind), || {
                format!("{path} has the type `{}`", discdig_core::text::ascii(&record.kind))
            });
        }
    }
}

fn tags(volume: &Volume, table: &TagTable, seen: &mut Observations) {
    if let Some(file) = volume.tags_file() {
        let (listed, count) = (file.record.length as usize / 32, table.tags.len());
        seen.observe(&TAGS_LISTED, listed >= count, || {
            format!("rom_tags is listed with room for {listed} of its {count} tags")
        });
    }
    let file_of = |kind| volume.file_at(table.tag(kind)?.target.as_ref()?.start);
    for (check, kind) in [(&OS_SIZES, Kind::OS), (&OS_SIZES, Kind::MISC_CODE), (&BOOT_SIZE, Kind::BOOT_CODE)]
    {
        if let Some((tag, Entry { path, record, .. })) = table.tag(kind).zip(file_of(kind)) {
            seen.observe(check, record.length == tag.size, || {
                format!("{path} is listed as {} bytes, and its tag says {}", record.length, tag.size)
            });
        }
    }
    if volume.find("LaunchMe").is_some() {
        let is_tagged =
            file_of(Kind::LAUNCH_ME).is_some_and(|file| file.path.eq_ignore_ascii_case("LaunchMe"));
        seen.observe(&LAUNCH_TAG, is_tagged, || {
            "no tag points at LaunchMe, which is opened by name".to_owned()
        });
    }
    if let Some(Entry { path, record, .. }) = file_of(Kind::DIGESTS) {
        let holds = path.eq_ignore_ascii_case("signatures") && record.length == DIGEST_FILE_LENGTH;
        seen.observe(&DIGEST_FILE, holds, || {
            format!("the digests are in {path}, of {} bytes", record.length)
        });
    }
    if let Some(tag) = table.tag(Kind::DATE) {
        seen.observe(&DATE, table.probable_date().is_some(), || {
            format!("the date tag's {:#x} dates no pressing", tag.offset)
        });
    }
}

fn start_up(volume: &Volume, seen: &mut Observations) -> Result<()> {
    let chain = ["System/Scripts/startopera", "AppStartup", "LaunchMe"];
    let missing: Vec<_> = chain.into_iter().filter(|path| volume.find(path).is_none()).collect();
    // A volume with none of them was not made to start.
    if missing.len() < chain.len() {
        seen.observe(&START_UP, missing.is_empty(), || format!("there is no {}", missing.join(" and no ")));
    }
    if let Some(script) = volume.find("AppStartup").filter(|script| !script.record.is_directory()) {
        let commands = volume.commands(script)?;
        seen.observe(&IDLE_SCRIPT, commands.is_empty(), || {
            "AppStartup has commands of the studio's".to_owned()
        });
    }
    Ok(())
}
