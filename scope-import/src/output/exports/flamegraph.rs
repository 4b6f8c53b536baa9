//! An interactive flame graph in SVG, which inferno draws from folded stacks.

use inferno::flamegraph::{self, Options};

use super::folded;
use super::format::Out;
use super::titles::title;
use crate::error::Result;
use crate::run::Run;

/// Characters that inferno would interpret, each with one that stands in for it until the picture
/// is drawn. No visible name holds a control character, so names come through as they are.
const STAND_INS: [(u8, u8); 3] = [(b';', 1), (b' ', 2), (b'[', 3)];

const EMPTY: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="400" height="40">
<text x="10" y="25" font-family="sans-serif">No calls were recorded, or they took no time.</text>
</svg>"#;

pub(super) fn write(runs: &[Run], out: Out) -> Result<()> {
    let mut stacks = Vec::new();
    folded::write_with(runs, frame_name, &mut stacks)?;
    if stacks.is_empty() {
        return Ok(writeln!(out, "{EMPTY}")?);
    }

    let mut options = Options::default();
    options.title = xml_text(&title(runs));
    options.subtitle = Some("Time summed over ranks and threads".to_owned());
    options.count_name = "ns".to_owned();
    options.name_type = "Region:".to_owned();
    options.deterministic = true;
    let mut svg = Vec::new();
    flamegraph::from_lines(
        &mut options,
        String::from_utf8_lossy(&stacks).lines(),
        &mut svg,
    )?;

    for (character, stand_in) in STAND_INS {
        let stand_ins = svg.iter_mut().filter(|byte| **byte == stand_in);
        stand_ins.for_each(|byte| *byte = character);
    }
    Ok(out.write_all(&svg)?)
}

fn frame_name(name: &str) -> String {
    STAND_INS
        .iter()
        .fold(xml_text(name), |name, &(character, stand_in)| {
            name.replace(char::from(character), &char::from(stand_in).to_string())
        })
}

/// Apart from controls, these are the only characters that XML cannot hold.
fn xml_text(text: &str) -> String {
    folded::visible(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
