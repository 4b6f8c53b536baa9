use proptest::prelude::*;

use super::*;

const FILES: [&str; 5] = ["a.rs", "a.cpp", "a.py", "a.f90", "a.f"];

fn highlight(file: &str, lines: &[&str], shown: Range<usize>) -> Vec<Vec<String>> {
    Highlighter::new(Path::new(file), lines).excerpt(shown)
}

/// Each line in `marked` has its tokens written as `k«let»`, and must come out so without them.
#[track_caller]
fn assert_marks(file: &str, marked: &[&str]) {
    let bare = |line: &&str| {
        let mut text = String::new();
        for character in line.chars() {
            match character {
                '«' => _ = text.pop(),
                '»' => {}
                _ => text.push(character),
            }
        }
        text
    };
    let mark = |token: &String| match token.split_at(1) {
        (" ", text) => text.to_owned(),
        (class, text) => format!("{class}«{text}»"),
    };
    let lines = Vec::from_iter(marked.iter().map(bare));
    let lines = Vec::from_iter(lines.iter().map(String::as_str));
    let found = highlight(file, &lines, 0..lines.len());
    let found = found
        .iter()
        .map(|line| String::from_iter(line.iter().map(mark)));
    assert_eq!(Vec::from_iter(found), marked, "{file}");
}

#[test]
fn rust_has_lifetimes_raw_strings_attributes_and_nested_comments() {
    assert_marks(
        "a.rs",
        &[
            r#"t«#[profile(name = »s«"a]"»t«)]» k«fn» f«go»<k«'a»>(x: &k«'a» k«str») c«// "why"»"#,
            r#"k«let» s = (s«"<b>\""», s«'"'», s«'\''», s«'\u{10FFFF}'», s«'é'»);"#,
            r##"t«region!»(s«r#"a "\»"##,
            r##"s«b"#»); a!=b; r#x"##,
            "c«/* a /* b */»",
            "c«c */» n«0»..n«1.5e-3» + n«1».max(n«0xFE»-n«1usize»-n«1»)",
        ],
    );
}

#[test]
fn c_and_its_relatives_have_directives_definitions_and_raw_strings() {
    for file in ["a.c", "a.h", "a.cc", "a.hpp", "a.cu"] {
        assert_marks(
            file,
            &[
                "k«#  include» s«<a//b.h>»",
                "k«#error» dons«'t»",
                "k«static» k«double» *f«solve»(t«size_t» n) { step(n); c«/* a /* b»",
                "c«*/» k«return» n«1'000» + n«.5f» + n«0x1p-3» + s«'\\''»; c«// why»",
                r#"  puts(s«R"x(a)")x"», s«"b\»"#,
                r#"s«c"», pool.free);"#,
            ],
        );
    }
}

#[test]
fn python_has_decorators_and_strings_of_several_lines() {
    assert_marks(
        "a.py",
        &[
            "t«@scope.profile»",
            "k«def» f«sum»(a, b=n«None»): c«# it's»",
            r#"    s«"""One " and»"#,
            r#"s«    # two""\"."""»"#,
            "    k«return» t«len»(a @ b).max() // n«2», fs«'{a}'»",
        ],
    );
}

#[test]
fn free_form_fortran_ignores_case_and_reserves_no_word() {
    // The text, not the ending, tells that the last two are in free form.
    for file in ["a.f90", "a.F90", "a.f08", "a.fypp", "a.cuf", "a.inc", "a.f"] {
        assert_marks(
            file,
            &[
                "k«#ifdef» MPI",
                "k«module» k«SUBROUTINE» f«Step»(size)",
                "t«  !$omp parallel do»",
                r"k«call» f(s«'it''s !\'», t«size»(a), a%type) c«! why»",
                "      value = n«1.0d-3_dp» // s«'one &»",
                "c«  ! don't»",
                "s«  &two'»",
                "k«if» (n«1»k«.eq.»n k«.AND.» n«.true.») k«stop» s«'open»",
                "k«end»",
            ],
        );
    }
}

#[test]
fn fixed_form_fortran_goes_by_its_columns() {
    for file in ["a.f", "a.F", "a.for", "a.ftn", "a.f77", "a.fpp", "a.inc"] {
        assert_marks(
            file,
            &[
                "k«#define» TWICE(x) \\",
                "  x + x",
                "      k«SUBROUTINE» f«F»(A,",
                "     ! B, s«'one»",
                "c«Call this if N isn't 0»",
                "     's«two'»)",
                "c«* end do»",
                "t«C$OMP PARALLEL»",
                "   n«10» k«FORMAT»(n«5HDON»s«'T)»",
                "\tk«END» c«! why»",
            ],
        );
    }
}

#[test]
fn an_excerpt_may_start_inside_a_string() {
    let lines = ["'''", "if", "'''", "'''", "else", "''' if"];
    let mut highlighter = Highlighter::new(Path::new("a.py"), &lines);
    assert_eq!(highlighter.excerpt(1..2), [["sif"]]);
    assert_eq!(highlighter.excerpt(5..6), [["s'''", "  ", "kif"]]);
}

#[test]
fn a_long_line_is_cut_but_read_to_its_end() {
    let long = format!("/*{}*/", "é".repeat(600));
    let found = highlight("a.c", &[&long, "if"], 0..2);
    assert_eq!(found[0], [format!("c/*{}", "é".repeat(498)), " …".into()]);
    assert_eq!(found[1], ["kif"]);
}

proptest! {
    #[test]
    fn any_text_comes_out_as_it_went_in(
        lines in prop::collection::vec(
            r##"( {5,6})?([ \t"'\\/*!#@&%$.()<\[\]=+-]|[01erRxc熱²]|"""|r#"|R"|include|fn ){0,30}"##,
            0..6,
        ),
    ) {
        let lines = Vec::from_iter(lines.iter().map(String::as_str));
        for file in FILES {
            let found = highlight(file, &lines, 0..lines.len());
            let text = |tokens: &Vec<String>| String::from_iter(tokens.iter().map(|token| &token[1..]));
            prop_assert_eq!(&Vec::from_iter(found.iter().map(text)), &lines);
        }
    }
}
