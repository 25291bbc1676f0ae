//! Where a volume's code leads.

use std::fs;

use discdig::Node;
use discdig_fixtures::jvm::ClassWriter;
use discdig_fixtures::xenosaga::{fl00, sample_disc};

fn links(top: &Node, volume: &str) -> Vec<String> {
    let links = top.find(volume).unwrap().links().unwrap();
    links.iter().map(|link| format!("{} {}", link.phrase, &link.address[top.address().len()..])).collect()
}

#[test]
fn jumps_lead_to_scenes_and_engine_classes_to_the_library() {
    let links = links(&discdig::open_bytes("xenosaga.iso", sample_disc()), "chain1/scene/SCE01002.evt");
    for wanted in
        ["jumpEvent(2010 /chain2/scene/SCE02001.evt", "Runtime /chain0/system.evt/xeno/util/Runtime.class"]
    {
        assert!(links.iter().any(|link| link == wanted), "{wanted} is not in {links:?}");
    }
}

#[test]
fn a_stream_leads_to_its_voice_if_that_is_there() {
    let play = |id| format!("push {id}\ninvokestatic xeno/Sound.streamPlay (I)V\n");
    let mut class = ClassWriter::new("S", "xeno/Scene");
    class.method(0, "play", "()V", &([1_195_001, 70_002, 70_003].map(play).concat() + "return"));
    let dump = tempfile::tempdir().unwrap();
    fs::create_dir_all(dump.path().join("one/sound/vda")).unwrap();
    fs::write(
        dump.path().join("S.evt"),
        fl00(&[(".", vec![("S.class".into(), class.to_terminated_bytes())])]),
    )
    .unwrap();
    for voice in ["s195001.vds", "s195001.vdm", "s070002.vdm"] {
        fs::write(dump.path().join("one/sound/vda").join(voice), [0; 2048]).unwrap();
    }
    assert_eq!(
        links(&discdig::open(dump.path()).unwrap(), "S.evt"),
        ["streamPlay(1195001 /one/sound/vda/s195001.vds", "streamPlay(70002 /one/sound/vda/s070002.vdm"]
    );
}
