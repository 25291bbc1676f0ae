//! A tiny game of our own, on a disc with the shape of the real one: a lighthouse, its keeper and a storm.

use super::{ChainFile, Disc, battle_bundle, executable, fl00, pack_arx, scene_archive};
use crate::jvm::ClassWriter;

const PUBLIC: u16 = 0x01;
const STATIC: u16 = 0x08;
const NATIVE: u16 = 0x100;

const PRINTLN: &str = "invokestatic xeno/vm/System.println (Ljava/lang/String;)V";
const PRINT: &str = "invokevirtual xeno/util/Window.print (Ljava/lang/String;)V";
const PRINT_ALL: &str = "invokevirtual xeno/util/Window.print ([Ljava/lang/String;I)V";
const NEW_WINDOW: &str = "push 0; invokestatic xeno/util/Window.create (I)Lxeno/util/Window;";
const SET_FLAGS: &str = "invokestatic xeno/util/Runtime.setFlags (III)V";
const GET_FLAGS: &str = "invokestatic xeno/util/Runtime.getFlags (II)I";
const JUMP_EVENT: &str = "invokestatic xeno/util/Runtime.jumpEvent (I)V";
const JUMP_FIELD: &str = "invokestatic xeno/util/Runtime.jumpCF (II)V";

/// The image of `samples/xenosaga.iso`.
pub fn sample_disc() -> Vec<u8> {
    let script = |name: &str, commands: &str| {
        let text = format!("#scn\nreset\t0\n; 灯台\n{commands}\n#end\n").replace('\n', "\r\n");
        ChainFile::new(&format!("scene/{name}.txt"), encoding_rs::SHIFT_JIS.encode(&text).0.into())
    };
    let model = pack_arx(&b"The keeper's coat is grey.\0\0".repeat(20));
    let chain0 = vec![
        ChainFile::new("system.evt", library()),
        ChainFile::new("char/keeper.lex", model.clone()),
        script("cf0010", "2\tloadact\tCID_KEEPER\nscript\tST0010"),
        ChainFile::new("scene/cf0010.a", scene_archive(&[model.clone(), Vec::new(), b"joints".to_vec()])),
        ChainFile::new("scene/ST0010.evt", field()),
        script("ev1010", "script\tSCE01001"),
        script("ev1020", "script\tSCE01002"),
        script("ev2010", "mpeg2\t2001\nscript\tSCE02001"),
        ChainFile::new("yamamoto/pc/keeper.bin", battle_bundle(&[model, b"lantern".to_vec()])),
    ];
    let arrival =
        ["/[label(Mara)]The lamp is out,\\nand the ferry is due at dusk.", "I had better find the keeper."];
    let dawn = ["/[label(マーラ)]灯台の光が\\n戻ってきた。", "Every boat came home."];
    let cameras = fl00(&[(".", vec![("cut1.cam".into(), b"no curve".to_vec())])]);
    let chain1 = vec![
        ChainFile::new(
            "scene/SCE01001.evt",
            cutscene("SCE01001", &arrival, &[("ARRIVED_F", 1)], Next::Field),
        ),
        ChainFile::new(
            "scene/SCE01002.evt",
            cutscene("SCEDummy", &[], &[("OIL_F", 2), ("LAMP_F", 3)], Next::Dawn),
        ),
        ChainFile::new("mtnpack/SCE01001.arc", pack_arx(&cameras)),
    ];
    let chain2 = vec![ChainFile::new(
        "scene/SCE02001.evt",
        cutscene("SCE02001", &dawn, &[("DAWN_F", 4)], Next::Field),
    )];
    let boot = b"BOOT2 = cdrom0:\\SLUS_000.00;1\r\nVER = 1.00\r\nVMODE = NTSC\r\n".to_vec();
    let others = vec![("SYSTEM.CNF", boot), ("SLUS_000.00", engine())];
    Disc { chains: [chain0, chain1, chain2], others, piece_sectors: 4 }.image()
}

/// The 24 bytes that stand for an interface of constants.
pub fn stub() -> Vec<u8> {
    [&[0xCA, 0xFE, 0xBA, 0xBE, 0, 3, 0, 45, 0, 0, 6, 1, 0, 11, 0, 12][..], &[0; 8]].concat()
}

fn entry(name: &str, class: &ClassWriter) -> (String, Vec<u8>) {
    (format!("{name}.class"), class.to_terminated_bytes())
}

/// A class whose constructor runs `setup`.
fn class(name: &str, superclass: &str, setup: &str) -> ClassWriter {
    let mut class = ClassWriter::new(name, superclass);
    let constructor = format!("aload 0; invokespecial {superclass}.<init> ()V\n{setup}\nreturn");
    let outermost = name.rsplit('/').next().and_then(|name| name.split('$').next()).unwrap_or(name);
    class.source_file(&format!("{outermost}.java"));
    class.method(PUBLIC, "<init>", "()V", &constructor);
    class
}

/// It has one function that the library does not declare, and lacks one that it does.
fn engine() -> Vec<u8> {
    executable(&[
        ("main", true),
        ("classJava_xeno_Chr", false),
        ("Java_xeno_Chr_hairStop__I", true),
        ("Java_xeno_Chr_talkto__Ljava_lang_String_", true),
        ("Java_xeno_Stage_setCFBG__II_F", true),
        ("Java_xeno_util_Menu_addItem__Ljava_lang_String_", true),
        ("Java_xeno_util_Menu_create__", true),
        ("Java_xeno_util_Menu_getSelected__", true),
        ("Java_xeno_util_Runtime_getFlags__II", true),
        ("Java_xeno_util_Runtime_jumpCF__II", true),
        ("Java_xeno_util_Runtime_jumpEvent__I", true),
        ("Java_xeno_util_Runtime_jump_sub", true),
        ("Java_xeno_util_Runtime_setFlags__III", true),
        ("Java_xeno_util_Window_create__I", true),
        ("Java_xeno_util_Window_print__Ljava_lang_String_", true),
        ("Java_xeno_util_Window_print__aLjava_lang_String_I", true),
        ("Java_xeno_vm_System_println__Ljava_lang_String_", true),
    ])
}

fn library() -> Vec<u8> {
    let peer = |package: &str, name: &str, natives: &[(u16, &str, &str)]| {
        let mut class = class(&format!("{package}/{name}"), "java/lang/Object", "");
        class.flags(PUBLIC | 0x20);
        for &(flags, name, descriptor) in natives {
            class.method(PUBLIC | NATIVE | flags, name, descriptor, "");
        }
        entry(name, &class)
    };
    let text = "(Ljava/lang/String;)V";
    let menu = [(0, "addItem", text), (STATIC, "create", "()Lxeno/util/Menu;"), (0, "getSelected", "()I")];
    let runtime = [("getFlags", "(II)I"), ("jumpCF", "(II)V"), ("jumpEvent", "(I)V"), ("setFlags", "(III)V")];
    let window = [
        (STATIC, "create", "(I)Lxeno/util/Window;"),
        (0, "print", text),
        (0, "print", "([Ljava/lang/String;I)V"),
    ];
    let utilities = vec![
        peer("xeno/util", "Menu", &menu),
        peer("xeno/util", "Runtime", &runtime.map(|(name, descriptor)| (STATIC, name, descriptor))),
        peer("xeno/util", "Window", &window),
    ];
    let machine = vec![peer("xeno/vm", "System", &[(STATIC, "println", text), (STATIC, "exit", "(I)V")])];
    let actors = vec![
        peer("xeno", "Chr", &[(0, "hairStop", "(I)V"), (0, "talkto", text)]),
        peer("xeno", "Scene", &[]),
        peer("xeno", "Stage", &[(0, "setCFBG", "(II[F)V")]),
        ("XenoConstants.class".into(), stub()),
    ];
    fl00(&[("xeno/util", utilities), ("xeno/vm", machine), ("xeno", actors)])
}

/// Stores an array of `pieces` in a field of `ST0010`.
fn message(field: &str, pieces: &[&str]) -> String {
    let stores = pieces
        .iter()
        .enumerate()
        .map(|(index, piece)| format!("dup; push {index}; push \"{piece}\"; aastore\n"));
    let (len, stores) = (pieces.len(), stores.collect::<String>());
    format!(
        "aload 0; push {len}; anewarray java/lang/String\n{stores}putfield ST0010.{field} [Ljava/lang/String;\n"
    )
}

fn field() -> Vec<u8> {
    let greeting = [
        "/[label(Keeper)]",
        "The storm took the\\n",
        "/[color(0xff8000)]oil/[color(0x808080)] from the shed.",
        "/[waitkey(1)]/[clear()]",
        "Will you fetch more?",
        "/[waitkey(64)]/[close()]",
    ];
    let thanks = ["/[label(Keeper)]", "She burns bright again.", "/[waitkey(64)]/[close()]"];
    let cut = ["/[label(Gull)]", "Nobody ever asks me.", "/[waitkey(64)]/[close()]"];
    let setup = [message("greeting", &greeting), message("thanks", &thanks), message("cut", &cut)].concat();
    let mut stage = class("ST0010", "xeno/Stage", &format!("line 3\n{setup}"));
    for field in ["greeting", "thanks", "cut"] {
        stage.field(0, field, "[Ljava/lang/String;");
    }
    let say = |field| {
        format!("{NEW_WINDOW}\naload 0; getfield ST0010.{field} [Ljava/lang/String;\npush 0; {PRINT_ALL}")
    };
    let offer = |choice| {
        format!("aload 1; push \"{choice}\"; invokevirtual xeno/util/Menu.addItem (Ljava/lang/String;)V")
    };
    let talk = format!(
        "line 20; push 3; push 1; {GET_FLAGS}; ifeq dark
         line 21; {thanks}
         line 22; return
         dark:; line 24; {greeting}
         line 25; invokestatic xeno/util/Menu.create ()Lxeno/util/Menu;
         astore 1; line 26; {yes}; line 27; {no}
         line 28; push 20; push 2; aload 1; invokevirtual xeno/util/Menu.getSelected ()I; {SET_FLAGS}
         line 29; push 20; push 2; {GET_FLAGS}; ifne stay
         line 30; push 1020; {JUMP_EVENT}
         stay:; line 31; return",
        thanks = say("thanks"),
        greeting = say("greeting"),
        yes = offer("At once"),
        no = offer("Not yet"),
    );
    stage.inner_class(STATIC, "ST0010", "Keeper").method(0, "talk", "()V", &talk);

    let mut keeper = class("ST0010$Keeper", "xeno/Chr", "");
    let init = "line 12; aload 0; push \"talk\"; invokevirtual xeno/Chr.talkto (Ljava/lang/String;)V
                line 13; aload 0; push 1; invokevirtual xeno/Chr.hairStop (I)V; line 14; return";
    keeper.inner_class(STATIC, "ST0010", "Keeper").method(0, "init", "()V", init);
    fl00(&[(".", vec![entry("ST0010$Keeper", &keeper), entry("ST0010", &stage)])])
}

enum Next {
    Field,
    Dawn,
}

/// A scene that shows `lines`, sets `flags` and goes on.
fn cutscene(name: &str, lines: &[&str], flags: &[(&str, u8)], next: Next) -> Vec<u8> {
    let mut scene = class(name, "xeno/Scene", "");
    if !lines.is_empty() {
        let says = lines.iter().map(|line| {
            format!("aload 0; push \"{line}\"; invokevirtual {name}.say (Ljava/lang/String;)V\n")
        });
        scene.method(
            0,
            "say",
            "(Ljava/lang/String;)V",
            &format!("line 5; {NEW_WINDOW}\naload 1; {PRINT}; return"),
        );
        scene.method(0, "play", "()V", &format!("line 9; {}return", says.collect::<String>()));
        scene.method(
            0,
            "CameraTool",
            "()V",
            &format!("line 14; push \"Camera tool ready\"; {PRINTLN}; return"),
        );
    }
    let names = flags.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(";");
    let sets: String =
        flags.iter().map(|(_, bit)| format!("push {bit}; push 1; push 1; {SET_FLAGS}\n")).collect();
    let (label, jump) = match next {
        Next::Field => ("CFJ1_10 XEVEJPOINT:POINT_10", format!("push 10; push 1; {JUMP_FIELD}")),
        Next::Dawn => ("SCE02001", format!("push 2010; {JUMP_EVENT}")),
    };
    let cleanup = format!(
        "line 18; push \"XEVEFLAG:{names}\"; {PRINTLN}\nline 19; {sets}
         line 20; push \"XEVEJNAME:{label}\"; {PRINTLN}\nline 21; {jump}; return"
    );
    scene.implements("Xbufnum").method(PUBLIC, "cleanup", "()V", &cleanup);
    fl00(&[(".", vec![entry(name, &scene), ("Xbufnum.class".into(), stub())])])
}
