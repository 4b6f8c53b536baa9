//! `scope-import plot`.

use std::fs::{self, File};

use scope_tests::Run;

use crate::project::{Project, cloverleaf};
use crate::traces::{MS, Trace};

#[test]
fn each_chart_is_written_as_svg_and_png() {
    let project = Project::default();
    let runs = ["np1", "np2"].map(|name| format!("--run={}", cloverleaf(name)));
    project
        .import()
        .args(["plot", "-o", "new/plots"])
        .args(runs)
        .succeeds();
    // The colour of the costliest region, or the blue of a curve or of a rank under the mean.
    let pale_blue = [0xd9, 0xe9, 0xf9];
    let (first, blue) = ([0xee, 0x88, 0x66], [0x3a, 0x8a, 0xde]);
    for (name, label, colour) in [
        ("durations", "advec_mom", first),
        ("timeline", "rank 1", first),
        ("flamegraph", "advection", first),
        ("steps", "longest step", first),
        ("ranks", "under the mean", pale_blue),
        ("scaling", "strong scaling", blue),
    ] {
        let path = project.0.join("new/plots").join(name);
        assert!(
            fs::read_to_string(path.with_extension("svg"))
                .unwrap()
                .contains(label),
            "{name}"
        );
        let mut png = png::Decoder::new(File::open(path.with_extension("png")).unwrap())
            .read_info()
            .unwrap();
        let mut pixels = vec![0; png.output_buffer_size()];
        assert_eq!(png.next_frame(&mut pixels).unwrap().width, 1600);
        assert!(
            pixels.chunks(3).filter(|&pixel| pixel == colour).count() > 1000,
            "{name}"
        );
    }
}

#[test]
fn charts_without_data_are_left_out_and_names_stay_text() {
    let project = Project::with([Trace::of(|trace| _ = trace.call("<a>&\0\u{ffff}", MS))]);
    project.import().args(["plot", "run"]).succeeds();
    assert_eq!(fs::read_dir(project.0.join("plots")).unwrap().count(), 6);
    let svg = fs::read_to_string(project.0.join("plots/durations.svg")).unwrap();
    assert!(svg.contains("&lt;a&gt;&amp;\\0\u{fffd}"), "{svg}");
}

#[test]
fn calls_that_take_no_time_can_be_plotted() {
    let project = Project::with([(); 2].map(|()| Trace::of(|trace| _ = trace.call("instant", 0))));
    let printed = project.import().args(["plot", "run"]).succeeds();
    assert!(printed.stdout.contains("durations.png"), "{printed:?}");
}

#[test]
fn a_plot_says_when_steps_or_ranks_share_a_column() {
    let rank = |id| {
        let steps = if id == 0 { 501 } else { 1 };
        Trace::of(|trace| {
            (0..steps).for_each(|step| trace.frame(step, |trace| _ = trace.call("solve", MS)))
        })
    };
    let project = Project::with((0..257).map(rank));
    project.import().args(["plot", "run"]).succeeds();
    for (name, words) in [("steps", "the mean of 2"), ("ranks", "the slowest of 2")] {
        let svg = fs::read_to_string(project.0.join(format!("plots/{name}.svg"))).unwrap();
        assert!(svg.contains(words), "{name}");
    }
}

#[test]
fn a_plot_is_calm_when_balanced_and_says_what_it_leaves_out() {
    let project = Project::default();
    for (name, times) in [
        ("one", &[400][..]),
        ("even", &[198, 202]),
        ("uneven", &[90, 310]),
    ] {
        let rank = |&ms: &i64| Trace::of(|it| _ = it.call("solve", ms * MS).call("io", MS));
        project.record(name, times.iter().map(rank));
    }
    let plot = |run: &str, name: &str| {
        let arguments = ["plot", "--run=one", "--run", run, "--exclude=io"];
        project.import().args(arguments).succeeds();
        fs::read_to_string(project.0.join(format!("plots/{name}.svg"))).unwrap()
    };
    // The key has the full orange, and half of it.
    let shades = |svg: &str| {
        let fills = svg.split("fill=\"#").skip(1).map(|it| &it[..6]);
        let channel = |fill: &str, at: usize| i32::from_str_radix(&fill[at..at + 2], 16).unwrap();
        let mut warmths = Vec::from_iter(fills.map(|it| channel(it, 0) - channel(it, 4)));
        warmths.sort_by_key(|warmth| -warmth);
        warmths[..3].to_vec()
    };
    let even = plot("even", "ranks");
    assert_eq!(shades(&even), [204, 102, 20], "{even}");
    assert!(even.contains("--exclude io hides 1 of 2 regions"));
    let scaling = fs::read_to_string(project.0.join("plots/scaling.svg")).unwrap();
    assert!(scaling.contains("strong") && !scaling.contains("weak"));
    assert_eq!(shades(&plot("uneven", "ranks")), [204, 204, 102]);
}
