//! The decompiler.
//!
//! The peer `vineflower-java` is `java` with Vineflower on its class path. It gets every volume in one JVM.

use std::fs;

use super::xenosaga::copy_volumes;
use crate::bench::Bench;
use crate::{Result, run};

const PEER: &str = "vineflower-java";
const CONSOLE: &str = "org.jetbrains.java.decompiler.main.decompiler.ConsoleDecompiler";
/// The largest volume.
const LARGEST: &str = "SCE02038.evt";

pub fn rows(bench: &mut Bench) -> Result<()> {
    let Some(repository) = bench.folder("DISCDIG_XS1KOR") else { return Ok(()) };
    let (discdig, out) = (bench.discdig.clone(), bench.out());
    let (volumes, classes) = (bench.input("volumes"), bench.input("classes"));
    copy_volumes(&repository, &volumes)?;
    let ours = run![&discdig, "convert", &volumes, "-o", &out];
    bench.memory("decompile 478 volumes", 256, &ours)?;
    if !bench.has(PEER) {
        return Ok(());
    }
    run![&discdig, "convert", "--view", "class", &volumes, "-o", &classes].time()?;
    let one = run![&discdig, "convert", volumes.join(LARGEST), "-o", &out];
    bench.compare(
        "decompile the largest volume",
        100.0,
        &one,
        &run![PEER, CONSOLE, "-s", "--folder", classes.join(LARGEST), &out].named("vineflower"),
    )?;

    // One name stands for different classes in different volumes, so each needs a run of its own.
    let batch = bench.input("Batch.java");
    fs::write(&batch, BATCH)?;
    let peer = run![PEER, &batch, &classes, &out].named("vineflower");
    bench.compare("decompile 478 volumes", 100.0, &ours, &peer)
}

const BATCH: &str = r#"
import java.io.File;
import org.jetbrains.java.decompiler.main.decompiler.ConsoleDecompiler;

public class Batch {
    public static void main(String[] arguments) {
        for (File volume : new File(arguments[0]).listFiles()) {
            String out = new File(arguments[1], volume.getName()).getPath();
            ConsoleDecompiler.main(new String[] {"-s", "--folder", volume.getPath(), out});
        }
    }
}"#;
