//! MP4 files, which an installed ffmpeg encodes from our AVI.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};

use discdig_core::Error;
use discdig_core::media::Film;

use super::avi;

/// H.264 and AAC as browsers and phones play them, which needs 4:2:0 colour and so even sides.
const ARGUMENTS: &str = "-v error -f avi -i pipe:0 -vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -crf 16 \
                         -pix_fmt yuv420p -colorspace smpte170m -c:a aac -b:a 192k -movflags +faststart film.mp4";

/// Writes `film` as H.264 and AAC.
pub fn write(film: &Film, out: &mut dyn Write) -> io::Result<()> {
    // ffmpeg must seek in what it writes. Its messages go to a file, which cannot fill up as a pipe can.
    let folder = tempfile::tempdir()?;
    let log = folder.path().join("log");
    let mut ffmpeg = Command::new("ffmpeg")
        .args(film.video.ffmpeg_decoder().into_iter().flat_map(|decoder| ["-c:v", decoder]))
        .args(ARGUMENTS.split_whitespace())
        .current_dir(folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(File::create(&log)?)
        .spawn()
        .map_err(cannot_start)?;
    let fed = ffmpeg.stdin.take().map_or(Ok(()), |pipe| {
        let mut pipe = BufWriter::new(pipe);
        avi::write(film, &mut pipe).and_then(|()| pipe.flush())
    });
    let status = ffmpeg.wait()?;
    if let Err(error) = fed
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        return Err(error);
    }
    if !status.success() {
        let said = String::from_utf8_lossy(&fs::read(log)?).lines().take(3).collect::<Vec<_>>().join("; ");
        return Err(Error::usage(format!("ffmpeg could not make the MP4 ({status}): {said}")).into());
    }
    io::copy(&mut File::open(folder.path().join("film.mp4"))?, out).map(drop)
}

fn cannot_start(error: io::Error) -> Error {
    Error::usage(match error.kind() {
        io::ErrorKind::NotFound => {
            "the view `mp4` needs ffmpeg, and there is none on the PATH; install it, or \
                                    leave out --view to get an AVI"
                .to_owned()
        }
        _ => format!("the view `mp4` needs ffmpeg, which did not start: {error}"),
    })
}
