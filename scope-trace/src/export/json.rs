//! The frame export as JSON: indented by two spaces, keys in byte order, no final newline.

use std::io::{self, BufWriter, Write};
use std::mem;

use super::WRITER;
use crate::json::{Value, new_line, quoted};
use crate::steps::path::{PathTree, last_segment};
use crate::steps::{RankSteps, StepRow, Steps};

/// Writes the run as one document.
pub fn write(steps: &Steps, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, out);
    let has_id = steps.schema_version() == 3;
    let member = |key: &str, value: Value| format!("\n  \"{key}\": {}", value.indented(1));

    let before = [
        Some(member(
            "frame_metric_names",
            steps.scalars().iter().collect(),
        )),
        has_id.then(|| member("metadata", Value::Table(steps.metadata.clone()))),
        Some(member("n_mpi_ranks", steps.ranks().len().into())),
        Some(member("openpfc_version", WRITER.into())),
    ];
    let after = [
        Some(member("region_paths", steps.paths().iter().collect())),
        has_id.then(|| member("run_id", Value::from(&steps.run_id))),
        Some(member("schema_version", steps.schema_version().into())),
        Some(member("total_frames", steps.total_frames().into())),
    ];

    write!(out, "{{")?;
    (before.iter().flatten()).try_for_each(|member| write!(out, "{member},"))?;
    write!(out, "\n  \"ranks\": [")?;
    let template = Template::new(steps);
    for (index, rank) in steps.ranks().iter().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write_rank(steps, rank, &template, &mut out)?;
    }
    let line_break = if steps.ranks().is_empty() { "" } else { "\n  " };
    write!(out, "{line_break}]")?;
    (after.iter().flatten()).try_for_each(|member| write!(out, ",{member}"))?;
    write!(out, "\n}}")?;
    out.flush()
}

fn write_rank(
    steps: &Steps,
    rank: &RankSteps,
    template: &Template,
    out: &mut impl Write,
) -> io::Result<()> {
    write!(out, "\n    {{\n      \"frames\": [")?;
    let mut separator = "";
    steps.for_each_row(rank, |row| {
        out.write_all(mem::replace(&mut separator, ",").as_bytes())?;
        template.fill(row, out)
    })?;
    let line_break = if rank.frames == 0 { "" } else { "\n      " };
    write!(out, "{line_break}],\n      \"mpi_rank\": {},", rank.rank)?;
    write!(out, "\n      \"n_frames\": {}\n    }}", rank.frames)
}

/// Every frame has the same text around its numbers, so that text is laid out once.
#[derive(Default)]
struct Template {
    /// Each number, after the text that leads up to it.
    slots: Vec<(String, Slot)>,
    rest: String,
}

#[derive(Clone, Copy)]
enum Slot {
    Scalar(usize),
    Inclusive(usize),
    Exclusive(usize),
}

impl Template {
    /// How many levels deep a frame stands in the document.
    const DEPTH: usize = 4;

    fn new(steps: &Steps) -> Self {
        let [outer, inner, item] = [0, 1, 2].map(|level| new_line(Self::DEPTH + level));
        let mut template = Self::default();
        template.rest += &format!("{outer}{{{inner}\"regions\": ");
        let tree = PathTree::new(steps.paths());
        template.object(steps.paths(), &tree, None, Self::DEPTH + 1);

        template.rest += &format!(",{inner}\"scalars\": [");
        for scalar in 0..steps.scalars().len() {
            template.rest.extend((scalar > 0).then_some(','));
            template.rest += &item;
            template.number(Slot::Scalar(scalar));
        }
        (template.rest).extend((!steps.scalars().is_empty()).then_some(inner));
        template.rest += &format!("]{outer}}}");
        template
    }

    /// Lays out a path's two times among its children, or with no path the top level.
    fn object(&mut self, paths: &[String], tree: &PathTree, path: Option<usize>, depth: usize) {
        let children = path.map_or(&tree.roots, |path| &tree.children[path]);
        let mut members = Vec::from_iter(
            (children.iter()).map(|&child| (last_segment(&paths[child]), Member::Child(child))),
        );
        if let Some(path) = path {
            members.push(("exclusive", Member::Number(Slot::Exclusive(path))));
            members.push(("inclusive", Member::Number(Slot::Inclusive(path))));
        }
        members.sort_by_key(|&(key, _)| key);

        self.rest.push('{');
        for (index, &(key, member)) in members.iter().enumerate() {
            self.rest.extend((index > 0).then_some(','));
            self.rest += &format!("{}{}: ", new_line(depth + 1), quoted(key));
            match member {
                Member::Number(slot) => self.number(slot),
                Member::Child(child) => self.object(paths, tree, Some(child), depth + 1),
            }
        }
        (self.rest).extend((!members.is_empty()).then(|| new_line(depth)));
        self.rest.push('}');
    }

    fn number(&mut self, slot: Slot) {
        self.slots.push((mem::take(&mut self.rest), slot));
    }

    fn fill(&self, row: &StepRow, out: &mut impl Write) -> io::Result<()> {
        let mut digits = zmij::Buffer::new();
        for (text, slot) in &self.slots {
            let number = match *slot {
                Slot::Scalar(scalar) => row.scalars[scalar],
                Slot::Inclusive(path) => row.times[path].inclusive,
                Slot::Exclusive(path) => row.times[path].exclusive,
            };
            out.write_all(text.as_bytes())?;
            out.write_all(digits.format_finite(number).as_bytes())?;
        }
        out.write_all(self.rest.as_bytes())
    }
}

#[derive(Clone, Copy)]
enum Member {
    Number(Slot),
    Child(usize),
}
