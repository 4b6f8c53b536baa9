//! Settings files after seeded damage.

use super::{JSON, TOML, from_file, metadata};

const MORE: &str = "rank = 3\nmemory_limit = \"1.5 GiB\"\njournal_dir = '~/j'\n\
    profiling.scalars = \"a, b\"\nprofiling.table = { across = \"max\", title = \"t\" }\n\
    [profiling.export_metadata]\nwhen = 2020-01-01\nlist = [1, 0x2, [nan]]\n";
const WORDS: [&str; 18] = [
    "[", "]", "{", "}", "{\"a\":", "a.", "\"", "\\", "\\ud800", "=", ",", "9", "e9", "-", "null",
    "\r", "\u{feff}", "é",
];

#[test]
fn a_garbled_file_is_taken_or_named_in_one_plain_line() {
    scope_tests::fuzz(
        3000,
        |dice| {
            let original = dice.pick(&[TOML, JSON, MORE]);
            let bytes = dice.garble(original, &WORDS);
            if dice.below(8) > 0 {
                return bytes;
            }
            let text = String::from_utf8_lossy(&bytes);
            dice.damage(&Vec::from_iter(
                text.encode_utf16().flat_map(u16::to_le_bytes),
            ))
        },
        |bytes, _| match from_file(bytes) {
            Ok(config) => {
                serde_json::from_str::<serde::de::IgnoredAny>(&metadata(&config)).unwrap();
            }
            Err(message) => {
                assert!(message.contains("SCOPE_CONFIG"), "{message:?}");
                assert!(!message.contains(char::is_control), "{message:?}");
            }
        },
    );
}
