//! `serve` on the CHD of a whole CD. The row of `report` is with the images.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::images::{KINDS, gather, write_disc};
use crate::bench::Bench;
use crate::{Result, run};

const CONTENT_BYTES: usize = 600_000_000;

pub fn rows(bench: &mut Bench) -> Result<()> {
    let Some(corpus) = bench.folder("DISCDIG_CORPUS").filter(|_| bench.has("chdman")) else { return Ok(()) };
    let mut files = Vec::new();
    for kind in KINDS {
        gather(&corpus.join("3do").join(kind), kind, &mut files)?;
    }
    let [iso, cue, chd] = ["disc.iso", "disc.cue", "disc.chd"].map(|name| bench.input(name));
    write_disc(&files, CONTENT_BYTES, &iso)?;
    // Deflate alone: LZMA takes minutes to write, and would only make `extract` slower.
    run!["chdman", "createcd", "-f", "-c", "cdzl", "-i", &cue, "-o", &chd].time()?;
    let extract = run![&bench.discdig, "extract", &chd, "-o", bench.out()];
    let [page, whole] = bench.best_of([&mut || first_page(&bench.discdig, &chd), &mut || extract.time()])?;
    Bench::print_ratio(
        "`serve`: from its start to the first page of a 600 MB CHD",
        10.0,
        page,
        "our `extract`",
        whole,
    );
    Ok(())
}

fn first_page(discdig: &Path, image: &Path) -> Result<Duration> {
    let start = Instant::now();
    let mut command = Command::new(discdig);
    let mut server =
        command.arg("serve").arg(image).args(["--port", "0", "--no-open"]).stdout(Stdio::piped()).spawn()?;
    let mut fetch = || {
        let (mut greeting, mut page) = (String::new(), String::new());
        BufReader::new(server.stdout.as_mut().ok_or("no output")?).read_line(&mut greeting)?;
        let mut stream = TcpStream::connect(greeting.split('/').nth(2).ok_or("the server gave no address")?)?;
        stream.write_all(b"GET /node/disc.chd HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
        stream.read_to_string(&mut page)?;
        if page.contains("round0") {
            Ok(start.elapsed())
        } else {
            Err("the page does not list the disc".into())
        }
    };
    let time = fetch();
    server.kill()?;
    server.wait()?;
    time
}
