//! Follows each string literal of a volume through arrays, fields, locals and calls to where it is used.
//!
//! Every holder of text is a place, and every assignment an edge between two. The order of execution is
//! ignored, so text counts as printed if any chain of assignments leads to a window.

use std::collections::VecDeque;
use std::sync::Arc;

use discdig_core::{Node, Result};
use discdig_jvm::{Access, Constant, Kind, MemberRef, Op};
use rustc_hash::FxHashMap;

use crate::events::trace::{Step, Tracer, trace};
use crate::events::volume::Member;

const STRING: &str = "java/lang/String";
const BUFFER: &str = "java/lang/StringBuffer";

/// What the engine does with text. Where text has several uses, the first of these counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// A whole array is printed in a window.
    Message,
    /// One string is printed in a window.
    Print,
    Question,
    Choice,
    /// It names a method for the engine to run.
    MethodName,
    /// It names a file or a folder.
    Resource,
    /// It is the [`Passage::speaker`] of another passage.
    Speaker,
    /// It goes to the developers' console, or to a menu of their tools.
    Debug,
}

impl Use {
    /// The use, and which of the call's slots holds the text.
    fn of(callee: &MemberRef<'_>) -> Option<(Self, usize)> {
        Some(match (callee.class.strip_prefix("xeno/")?, callee.name) {
            ("util/Window", "print") if callee.descriptor.starts_with("([") => (Self::Message, 1),
            ("util/Window", "print") => (Self::Print, 1),
            ("util/Menu", "addQuery") => (Self::Question, 1),
            ("util/Menu", "addItem") => (Self::Choice, 1),
            ("vm/System", "println") => (Self::Debug, 0),
            ("Chr", "talkto" | "touchto") | ("vm/Thread", "create") => (Self::MethodName, 1),
            ("vm/Thread", "setTarget") | ("Chr" | "Unit", "start") => (Self::MethodName, 2),
            ("util/Runtime", "mpeg2" | "CaptureStart") | ("util/Toolkit", "loadResource") => {
                (Self::Resource, 0)
            }
            ("PlayControl", "loadCamera") => (Self::Resource, 1),
            _ => return None,
        })
    }
}

/// A use, and the method that makes it.
#[derive(Clone)]
pub struct Sink {
    pub usage: Use,
    pub class: Arc<str>,
    pub method: Arc<str>,
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// The index of its text in the pool, and the text.
    Literal(u16, &'a str),
    /// Something that is worked out as the game runs.
    Computed,
}

/// Literals that belong together: those of one array, one concatenation or one run of prints.
pub struct Passage<'a> {
    pub class: &'a str,
    pub method: &'a str,
    pub pieces: Vec<Piece<'a>>,
    pub is_array: bool,
    /// The field that it is stored in.
    pub field: Option<&'a str>,
    /// The nearest of its foremost uses.
    pub sink: Option<Sink>,
    /// The name that is passed before it and never shown, as cutscenes do: `MSG("Shion", "…")`.
    pub speaker: Option<&'a str>,
    place: usize,
}

impl Passage<'_> {
    pub fn usage(&self) -> Option<Use> {
        let is_placeholder =
            |piece: &Piece<'_>| matches!(piece, Piece::Literal(_, text) if text.contains("/[$"));
        // The capture tool has a hundred menu entries in each of 47 scenes, and only `println` fills in `/[$0]`.
        if self.method.starts_with("Capture_") || self.pieces.iter().any(is_placeholder) {
            return Some(Use::Debug);
        }
        self.sink.as_ref().map(|sink| sink.usage)
    }
}

/// The passages of the volume `node`, in the order of its code.
pub fn passages<'a>(node: &Node, members: &'a [Member]) -> Vec<Passage<'a>> {
    let mut flow = Flow::default();
    trace(node, members, &mut flow);
    flow.finish()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'a> {
    Field(MemberRef<'a>),
    /// A parameter or a local, by its slot.
    Local(MemberRef<'a>, u16),
    Returned(MemberRef<'a>),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Value {
    #[default]
    NoText,
    Passage(usize),
    Place(usize),
}

#[derive(Default)]
struct Flow<'a> {
    passages: Vec<Passage<'a>>,
    /// For each place, those that are assigned to it, and its name if it is a field.
    places: Vec<(Vec<usize>, Option<&'a str>)>,
    holders: FxHashMap<Holder<'a>, usize>,
    sinks: Vec<(usize, Sink)>,
    /// Passages that are neighbours among the arguments of a call.
    neighbours: Vec<(usize, usize)>,
    /// The passage that was just printed, which a print that comes straight after continues.
    printed: Option<usize>,
}

impl<'a> Flow<'a> {
    fn new_place(&mut self, field: Option<&'a str>) -> usize {
        self.places.push((Vec::new(), field));
        self.places.len() - 1
    }

    fn place_of(&mut self, holder: Holder<'a>) -> usize {
        self.holders.get(&holder).copied().unwrap_or_else(|| {
            let place =
                self.new_place(if let Holder::Field(field) = holder { Some(field.name) } else { None });
            *self.holders.entry(holder).or_insert(place)
        })
    }

    fn new_passage(&mut self, step: &Step<'a, '_>, pieces: Vec<Piece<'a>>, is_array: bool) -> Value {
        let (class, method, place) = (&*step.class.name, &*step.method.name, self.new_place(None));
        self.passages.push(Passage {
            class,
            method,
            pieces,
            is_array,
            field: None,
            sink: None,
            speaker: None,
            place,
        });
        Value::Passage(self.passages.len() - 1)
    }

    fn assign(&mut self, value: Value, place: usize) {
        let (sources, field) = &mut self.places[place];
        match value {
            Value::NoText => {}
            Value::Place(source) => sources.push(source),
            Value::Passage(index) => {
                let passage = &mut self.passages[index];
                passage.field = passage.field.or(*field);
                sources.push(passage.place);
            }
        }
    }

    fn store(&mut self, value: Value, holder: Holder<'a>) {
        if value != Value::NoText {
            let place = self.place_of(holder);
            self.assign(value, place);
        }
    }

    /// Adds `value` to an array or a buffer.
    fn append(&mut self, target: Value, value: Value) {
        match (target, value) {
            (Value::NoText, _) => {}
            (Value::Place(place), _) => self.assign(value, place),
            (Value::Passage(target), Value::Passage(source))
                if source > target && !self.passages[source].is_array =>
            {
                let pieces = std::mem::take(&mut self.passages[source].pieces);
                self.passages[target].pieces.extend(pieces);
                self.assign(value, self.passages[target].place);
            }
            (Value::Passage(target), _) => {
                self.passages[target].pieces.push(Piece::Computed);
                self.assign(value, self.passages[target].place);
            }
        }
    }

    fn call(&mut self, step: &Step<'a, '_>, callee: MemberRef<'a>, slots: &[Value]) -> Value {
        if matches!(callee.class, STRING | BUFFER) {
            if let ("append" | "<init>", &[buffer, value, ..]) = (callee.name, slots) {
                self.append(buffer, value);
            }
            let keeps_text = matches!(callee.name, "append" | "toString" | "valueOf");
            return slots.first().copied().filter(|_| keeps_text).unwrap_or_default();
        }
        let printed = self.printed.take();
        let Some((usage, &value)) =
            Use::of(&callee).and_then(|(usage, slot)| Some((usage, slots.get(slot)?)))
        else {
            (0..).zip(slots).for_each(|(slot, &value)| self.store(value, Holder::Local(callee, slot)));
            self.neighbours.extend(slots.windows(2).filter_map(|pair| match *pair {
                [Value::Passage(first), Value::Passage(second)] => Some((first, second)),
                _ => None,
            }));
            let returns_text = callee.descriptor.ends_with("/String;");
            return if returns_text {
                Value::Place(self.place_of(Holder::Returned(callee)))
            } else {
                Value::NoText
            };
        };
        if let (Use::Print, Value::Passage(index)) = (usage, value) {
            printed.into_iter().for_each(|earlier| self.append(Value::Passage(earlier), value));
            self.printed = printed.or(Some(index));
        }
        let (place, class, method) =
            (self.new_place(None), step.class.name.clone(), step.method.name.clone());
        self.assign(value, place);
        self.sinks.push((place, Sink { usage, class, method }));
        Value::NoText
    }

    /// Spreads each use back along the assignments, the foremost first.
    fn finish(mut self) -> Vec<Passage<'a>> {
        self.sinks.sort_by_key(|(_, sink)| sink.usage);
        let mut reached = vec![None; self.places.len()];
        for alike in self.sinks.chunk_by(|(_, a), (_, b)| a.usage == b.usage) {
            let mut queue: VecDeque<_> = alike.iter().map(|(place, sink)| (*place, sink)).collect();
            while let Some((place, sink)) = queue.pop_front() {
                if reached[place].is_none() {
                    reached[place] = Some(sink);
                    queue.extend(self.places[place].0.iter().map(|&source| (source, sink)));
                }
            }
        }
        self.passages.iter_mut().for_each(|passage| passage.sink = reached[passage.place].cloned());
        self.name_speakers();
        self.passages
    }

    fn name_speakers(&mut self) {
        for &(first, second) in &self.neighbours {
            let [name, speech] = [first, second].map(|index| &self.passages[index]);
            if let (&[Piece::Literal(_, text)], None | Some(Use::Debug)) = (&name.pieces[..], name.usage())
                && let Some(sink) = speech.sink.clone().filter(|sink| sink.usage == Use::Print)
            {
                self.passages[second].speaker = Some(text.trim_matches(['【', '】']));
                self.passages[first].sink = Some(Sink { usage: Use::Speaker, ..sink });
            }
        }
    }
}

impl<'a> Tracer<'a> for Flow<'a> {
    type Value = Value;

    fn step(&mut self, step: &Step<'a, '_>, popped: &[Value]) -> Result<Value> {
        let Step { class, method, instruction, .. } = *step;
        let own = || MemberRef { class: &class.name, name: &method.name, descriptor: &method.descriptor };
        let holds_text = |field: &MemberRef<'_>| field.descriptor.contains("java/lang/");
        if step.is_target || instruction.offset == 0 || instruction.op.targets().next().is_some() {
            self.printed = None;
        }
        match (&instruction.op, popped) {
            (&Op::Constant(index), _) => {
                if let Constant::String { text, utf8 } = class.pool.get(index)? {
                    return Ok(self.new_passage(step, vec![Piece::Literal(utf8, text)], false));
                }
            }
            (&Op::New(index), _) if class.pool.class(index)? == BUFFER => {
                return Ok(self.new_passage(step, Vec::new(), false));
            }
            (&Op::NewObjectArray(index), _) if class.pool.class(index)?.contains(STRING) => {
                return Ok(self.new_passage(step, Vec::new(), true));
            }
            (&Op::Get(_, index), _) if holds_text(&class.pool.member(index)?) => {
                return Ok(Value::Place(self.place_of(Holder::Field(class.pool.member(index)?))));
            }
            (&Op::Load(Kind::Reference, slot), _) if slot > 0 || method.access.has(Access::STATIC) => {
                return Ok(Value::Place(self.place_of(Holder::Local(own(), slot))));
            }
            (&Op::Invoke(_, index), _) => return Ok(self.call(step, class.pool.member(index)?, popped)),
            (Op::ArrayLoad(Kind::Reference) | Op::CheckCast(_), &[value, ..]) => return Ok(value),
            (Op::ArrayStore(Kind::Reference), &[array, _, value]) => self.append(array, value),
            (&Op::Put(_, index), &[.., value]) => self.store(value, Holder::Field(class.pool.member(index)?)),
            (&Op::Store(Kind::Reference, slot), &[value]) => self.store(value, Holder::Local(own(), slot)),
            (Op::Return(Some(Kind::Reference)), &[value]) => self.store(value, Holder::Returned(own())),
            _ => {}
        }
        Ok(Value::NoText)
    }

    fn merge(&mut self, one: Value, other: Value) -> Value {
        if one == other {
            return one;
        }
        let place = self.new_place(None);
        self.assign(one, place);
        self.assign(other, place);
        Value::Place(place)
    }
}
