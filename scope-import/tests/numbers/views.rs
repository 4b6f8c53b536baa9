//! Reads one figure from every output that shows it, and insists that they agree.

use std::collections::BTreeMap;

use scope_tests::Run;
use scope_trace::table::units::{duration, percent};
use serde_json::Value;

use crate::project::{Page, Project};
use crate::traces::Trace;

/// A row's figures: the heading in a table, the key in JSON, and the key in the report.
const FIGURES: [[&str; 3]; 6] = [
    ["total", "row_total_ns", "total"],
    ["own", "row_own_ns", "own"],
    ["total %", "total_share", "totalShare"],
    ["own %", "own_share", "ownShare"],
    ["total imbalance", "total_imbalance", "totalImbalance"],
    ["own imbalance", "own_imbalance", "ownImbalance"],
];

/// What the commands say about one run.
pub struct Views {
    pub project: Project,
    pub text: String,
    pub json: Value,
    pub page: Page,
    flat: Table,
    export: Value,
}

/// A printed table of regions or call paths.
pub struct Table {
    pub caption: String,
    /// By path, such as `step > solve`, and then by heading.
    pub rows: BTreeMap<String, BTreeMap<String, String>>,
}

impl Views {
    pub fn of(ranks: impl IntoIterator<Item = Trace>) -> Self {
        Self::narrowed(ranks, &[])
    }

    /// With `options` in each of the commands that fill its fields.
    pub fn narrowed(ranks: impl IntoIterator<Item = Trace>, options: &[&str]) -> Self {
        let project = Project::with(ranks);
        let print = |command: &str| {
            project
                .import()
                .args(command.split(' '))
                .args(options)
                .succeeds()
        };
        Self {
            text: print("inspect run").stdout,
            json: print("inspect run --json").json(),
            flat: tables(&print("inspect run --flat").stdout).remove(0),
            export: print("export json run").json(),
            page: project.report(&[&["run"], options].concat()),
            project,
        }
    }

    pub fn print(&self, command: &str) -> String {
        let mut import = self.project.import();
        import.args(command.split(' ')).succeeds().stdout
    }

    /// A region's total, own time, both shares and both imbalances.
    #[track_caller]
    pub fn region(&self, name: &str) -> String {
        let printed = self.flat.figures(name);
        for (view, rows, column) in [
            ("JSON", &self.json, 1),
            ("the export", &self.export, 1),
            ("the report", &self.page.data, 2),
        ] {
            let row = named(&rows["regions"], name);
            assert_eq!(figures(row, column), printed, "{name} in {view}");
        }
        printed
    }

    /// As [`region`](Self::region), for a call path in the tree of one team.
    #[track_caller]
    pub fn path(&self, team: usize, path: &str) -> String {
        let printed = tables(&self.text)[team].figures(path);
        let at = find(self.tree(team), path, |row| &row["name"], |_| true);
        assert_eq!(figures(at, 1), printed, "{path} in JSON");
        let regions = self.page.list("/regions");
        let name = |row: &Value| &regions[row["region"].as_u64().unwrap() as usize]["name"];
        let paths = self.page.list("/paths");
        let at = find(paths, path, name, |row| row["team"] == team);
        assert_eq!(figures(at, 2), printed, "{path} in the report");
        printed
    }

    /// A team's call paths in JSON.
    pub fn tree(&self, team: usize) -> &[Value] {
        match list(&self.json["teams"]) {
            [_] => list(&self.json["tree"]),
            teams => list(&teams[team]["tree"]),
        }
    }

    /// What `diff` compares of a region, or of `(all regions)`.
    pub fn compared(&self, metric: &str) -> BTreeMap<String, f64> {
        let diff = self.print(&format!("diff run run --json --metric {metric}"));
        let diff: Value = serde_json::from_str(&diff).unwrap();
        let rows = list(&diff["regions"]).iter().chain([&diff["overall"]]);
        let entry = |row: &Value| (text(&row["name"]), row["base"]["median"].as_f64().unwrap());
        rows.map(entry).collect()
    }

    /// The headline and the evidence of each finding of a rule.
    #[track_caller]
    pub fn findings(&self, rule: &str) -> Vec<(String, String)> {
        let words = |finding: &Value| (text(&finding["headline"]), text(&finding["evidence"]));
        let all = list(&self.json["findings"]);
        assert_eq!(
            Vec::from_iter(self.page.list("/findings").iter().map(words)),
            Vec::from_iter(all.iter().map(words))
        );
        let printed = Vec::from_iter(self.text.split_whitespace()).join(" ");
        for finding in all {
            let (headline, evidence) = words(finding);
            let paragraph = format!("{headline} {evidence}");
            assert!(printed.contains(&paragraph), "{paragraph} in {printed}");
            self.assert_is_in_table(&headline, finding);
        }
        all.iter()
            .filter(|it| it["rule"] == rule)
            .map(words)
            .collect()
    }

    /// A percentage in a headline must be in the row of its region, in the table above it.
    #[track_caller]
    fn assert_is_in_table(&self, headline: &str, finding: &Value) {
        let Some(region) = finding["region"].as_str() else {
            return;
        };
        let beside = tables(&self.text).pop().unwrap().figures(region);
        assert_eq!(beside, self.region(region));
        for quoted in headline.split(' ').filter(|word| word.ends_with('%')) {
            let is_shown = beside.split(", ").any(|figure| figure == quoted);
            assert!(is_shown, "{headline} beside {beside}");
        }
    }
}

impl Table {
    #[track_caller]
    pub fn figures(&self, path: &str) -> String {
        let Some(row) = self.rows.get(path) else {
            panic!("no {path} among {:?}", self.rows.keys());
        };
        let cells = FIGURES.map(|[heading, ..]| row.get(heading).map_or("-", String::as_str));
        cells.join(", ")
    }
}

/// The tables whose rows are regions or call paths.
pub fn tables(printed: &str) -> Vec<Table> {
    let cells = |line: &str| {
        let cells = line.split("  ").map(str::trim).filter(|it| !it.is_empty());
        Vec::from_iter(cells.map(str::to_owned))
    };
    let table = |paragraph: &str| {
        let (caption, rest) = paragraph.split_at(paragraph.find("region  ")?);
        let mut lines = rest.lines();
        let (headings, mut path) = (cells(lines.next()?), Vec::new());
        let rows = lines.skip(1).map(|line| {
            let cells = cells(line);
            path.truncate((line.len() - line.trim_start().len()) / 2);
            path.push(cells[0].clone());
            let cells = headings.iter().cloned().zip(cells);
            (path.join(" > "), cells.collect())
        });
        Some(Table {
            caption: caption.trim().to_owned(),
            rows: rows.collect(),
        })
    };
    printed.split("\n\n").filter_map(table).collect()
}

fn figures(row: &Value, column: usize) -> String {
    let figure = |keys: [&str; 3]| match row.get(keys[column]).expect(keys[column]).as_f64() {
        None => "-".to_owned(),
        Some(ns) if keys[1].ends_with("_ns") => duration(ns),
        Some(fraction) => percent(fraction, 1.0),
    };
    FIGURES.map(figure).join(", ")
}

/// The row of a tree that the names in `path` lead to.
fn find<'a>(
    rows: &'a [Value],
    path: &str,
    name_of: impl Fn(&'a Value) -> &'a Value,
    is_wanted: impl Fn(&Value) -> bool,
) -> &'a Value {
    let child = |parent: Option<usize>, name: &str| {
        let is_it = |row| name_of(row) == name && row["parent"] == Value::from(parent);
        let found = rows.iter().position(|row| is_wanted(row) && is_it(row));
        Some(found.unwrap_or_else(|| panic!("no {path} in {rows:?}")))
    };
    &rows[path.split(" > ").fold(None, child).unwrap()]
}

pub fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    let row = list(rows).iter().find(|row| row["name"] == name);
    row.unwrap_or_else(|| panic!("no {name} in {rows}"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
