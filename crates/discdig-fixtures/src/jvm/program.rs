//! Random Java programs that always compile and end, and whose output shows all that they did.

use fastrand::Rng;

const METHODS: usize = 6;
const NUMBERS: [&str; 13] = [
    "a",
    "b",
    "wide",
    "real",
    "precise",
    "small",
    "letter",
    "shared",
    "field",
    "self().field",
    "cells[a & 3]",
    "cells[note(b) & 3]",
    "longs[1]",
];

/// The source of the class `name`, whose `static void run()` prints a line for each call of each method.
pub fn program(name: &str, seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), loops: Vec::new(), names: 0 };
    let (mut methods, mut calls) = (String::new(), String::new());
    for index in 0..METHODS {
        methods += &format!(
            "int m{index}(int a, int b) {{
                long wide = a * 3000000000L; float real = b / 4f; double precise = a / (double) b;
                byte small = (byte) (a * 50); char letter = (char) (b + 'a'); boolean flag = a > b; String text = \"\";
                {}
                return note((\"\" + a + b + wide + real + precise + small + letter + flag + text).hashCode());
            }}\n",
            writer.block(3)
        );
        calls += &format!(
            "try {{ note(it.m{index}(a, b)); }} catch (RuntimeException e) {{ note(-1); }}
            System.out.println(\"{name}.m{index} \" + trace + shared + it.field + it.cells[1] + it.longs[1] + it.words);\n"
        );
    }
    format!(
        "class {name} {{
            static int trace, shared; short field = 7; int[] cells = {{1, 0, 3, 4}}; long[] longs = new long[2]; String words;
            static int note(int value) {{ trace = trace * 31 + value; return value; }}
            {name} self() {{ note(1); return this; }}
            {methods}
            static void run() {{ for (int a = -1; a < 3; a++) for (int b = 0; b < 5; b += 2) {{ {name} it = new {name}(); {calls} }} }}
        }}"
    )
}

struct Writer {
    rng: Rng,
    /// The labels of the loops that are open.
    loops: Vec<usize>,
    names: usize,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        self.names += 1;
        let (id, inner) = (self.names, depth.saturating_sub(1));
        match self.rng.u32(..if depth == 0 { 6 } else { 16 }) {
            0 | 1 => self.assignment(2) + ";",
            2 => format!("note({});", self.int(3)),
            3 => format!("flag {} {};", self.pick(&["=", "&=", "^="]), self.condition(2)),
            4 => format!(
                "{} += {} + \"-\" + {};",
                self.pick(&["text", "words", "self().words"]),
                self.number(1),
                self.condition(0)
            ),
            5 => format!("if ({}) {}", self.condition(1), self.jump()),
            6 => format!("if ({}) {{ {} }}", self.condition(2), self.block(inner)),
            7 => format!(
                "if ({}) {{ {} }} else {{ {} }}",
                self.condition(2),
                self.block(inner),
                self.block(inner)
            ),
            8 => format!(
                "l{id}: for (int i{id} = 0; i{id} < 3; i{id}++) {{ note(i{id}); {} }}",
                self.looped(id, inner)
            ),
            9 => format!(
                "int w{id} = 0; l{id}: while (w{id}++ < 2 && {}) {{ {} }}",
                self.condition(1),
                self.looped(id, inner)
            ),
            10 => format!("int w{id} = 0; l{id}: do {{ {} }} while (++w{id} < 2);", self.looped(id, inner)),
            11 => format!(
                "int w{id} = 0; l{id}: while (true) {{ note(2); if (w{id}++ > 1) break; {} }}",
                self.looped(id, inner)
            ),
            12 => {
                let mut labels =
                    ["case 0:", "case 1: case 2:", self.pick(&["case 3:", "case 100:"]), "default:"];
                self.rng.shuffle(&mut labels);
                let value = self.int(1);
                let cases = labels[..3].iter().map(|label| {
                    format!("{label} {} {}", self.block(inner), self.pick(&["break;", "break;", ""]))
                });
                format!("switch ({value} & 3) {{ {} }}", cases.collect::<String>())
            }
            13 => format!(
                "try {{ note(a / b); {} }} catch (ArithmeticException e{id}) {{ {} }}",
                self.block(inner),
                self.block(inner)
            ),
            14 => {
                let catch = self.pick(&["", "catch (IllegalStateException e) { note(3); }"]);
                format!("try {{ note(4); {} }} {catch} finally {{ {} }}", self.block(inner), self.block(0))
            }
            _ => format!("synchronized (self()) {{ {} }}", self.block(inner)),
        }
    }

    fn looped(&mut self, label: usize, depth: u32) -> String {
        self.loops.push(label);
        let body = self.block(depth);
        self.loops.pop();
        body
    }

    fn jump(&mut self) -> String {
        match (self.rng.u32(..6), self.rng.choice(self.loops.clone())) {
            (0 | 1, Some(label)) => format!("break l{label};"),
            (2 | 3, Some(label)) => format!("continue l{label};"),
            (4, _) => "throw new IllegalStateException();".to_owned(),
            _ => format!("return {};", self.int(1)),
        }
    }

    fn assignment(&mut self, depth: u32) -> String {
        match self.rng.u32(..5) {
            0 => format!("{}{}", self.pick(&NUMBERS), self.pick(&["++", "--"])),
            1 => format!("{}{}", self.pick(&["++", "--"]), self.pick(&NUMBERS)),
            2 => format!(
                "{} {} {}",
                self.pick(&["a", "b", "wide", "shared", "cells[1]"]),
                self.pick(&["=", "<<=", "|="]),
                self.int(depth)
            ),
            _ => format!("{} {} {}", self.pick(&NUMBERS), self.pick(&["+=", "-=", "*="]), self.number(depth)),
        }
    }

    fn int(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 2 } else { 7 }) {
            0 => self.pick(&["a", "b", "small", "letter", "shared", "field", "cells[b & 3]"]).to_owned(),
            1 => format!("note({})", self.rng.i32(-2..200)),
            2 | 3 => format!(
                "({} {} {})",
                self.int(inner),
                self.pick(&["+", "-", "*", "&", "|", "^", "<<", ">>>"]),
                self.int(inner)
            ),
            4 => format!("({} ? {} : {})", self.condition(inner), self.int(inner), self.int(inner)),
            5 => format!("{}({})", self.pick(&["-", "~", "(byte) ", "(char) "]), self.int(inner)),
            _ => format!("(int) ({})", self.number(inner)),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 2 } else { 5 }) {
            0 => self.pick(&NUMBERS).to_owned(),
            1 => self.int(depth),
            2 => format!("({})", self.assignment(inner)),
            3 => format!("({} * {})", self.number(inner), self.pick(&["0.1f", "-2.5", "7L", "3"])),
            _ => format!("({} {} {})", self.number(inner), self.pick(&["+", "-", "*"]), self.number(inner)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..if depth == 0 { 3 } else { 8 }) {
            0 => "flag".to_owned(),
            1..=3 => format!(
                "({} {} {})",
                self.number(inner),
                self.pick(&["<", "<=", ">", ">=", "==", "!="]),
                self.number(inner)
            ),
            4 | 5 => format!(
                "({} {} {})",
                self.condition(inner),
                self.pick(&["&&", "||", "&&", "||", "^", "=="]),
                self.condition(inner)
            ),
            6 => format!("!{}", self.condition(inner)),
            _ => {
                format!("({} ? {} : {})", self.condition(inner), self.condition(inner), self.condition(inner))
            }
        }
    }
}
