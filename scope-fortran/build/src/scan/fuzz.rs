//! Sources after seeded damage.

use super::{Layout, Source, marked_file};

const FREE: &str = "module a ! é\n  use, non_intrinsic :: b; use &\n ! note\n & c, only: x\n\
    !$ use omp_lib\n  print *, 'it''s &\n & !', \"; use d\"\n  include 'absent.inc'\nend\n\
    # 1 \"/absent\"\nsubmodule (a:p) q\nend\n";
const FIXED: &str = "C comment\n      MODULE A\n   10 USE\n     & B\nC$    USE OMP_LIB\n\tUSE\n\t1 C\n\
    *\n      CALL F(3HA'B)\n      INCLUDE 'absent.inc'\n      END\n";
const WORDS: [&str; 16] = [
    "&", "\n", "\r", "\t", " ", "!", "!$", "'", "\"", ";", "#", "é", "熱", "use ", "module ",
    "include",
];

#[test]
fn garbled_source_gives_names_in_lower_case_and_no_panic() {
    scope_tests::fuzz(
        3000,
        |dice| {
            let original = dice.pick(&[FREE, FIXED]);
            dice.garble(original, &WORDS)
        },
        |bytes, dice| {
            let text = String::from_utf8_lossy(bytes);
            let layout = Layout {
                fixed_width: *dice.pick(&[None, None, Some(3), Some(72), Some(usize::MAX)]),
                openmp: dice.below(2) == 0,
            };
            let mut source = Source::default();
            assert!(source.take_in(&text, layout, &[]).is_ok());
            for name in source.defines.iter().chain(&source.uses) {
                let is_odd = |c: char| c.is_ascii_uppercase() || c == '\n';
                assert!(!name.is_empty() && !name.contains(is_odd), "{name:?}");
            }
            assert!(
                text.lines()
                    .filter_map(marked_file)
                    .all(|file| file.is_file())
            );
        },
    );
}
