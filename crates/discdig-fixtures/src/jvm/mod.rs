//! Class files, written from a small assembly language.

mod assemble;
mod program;
mod writer;

pub use program::program;
pub use writer::ClassWriter;

use crate::Fixture;

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    vec![Fixture::new("Greeter.class", greeter().to_bytes())]
}

/// A class whose `main` prints a Japanese greeting three times.
pub fn greeter() -> ClassWriter {
    let mut class = ClassWriter::new("Greeter", "java/lang/Object");
    class.source_file("Greeter.java").constant_field(0x18, "TIMES", "I", "3").method(
        0x09,
        "main",
        "([Ljava/lang/String;)V",
        r#"line 4; push 0; istore 1; goto test
           body:; line 5; getstatic java/lang/System.out Ljava/io/PrintStream;
           push "店長、こんにちは"; invokevirtual java/io/PrintStream.println (Ljava/lang/String;)V
           line 4; iinc 1 1
           test:; iload 1; push 3; if_icmplt body
           line 7; return"#,
    );
    class
}
