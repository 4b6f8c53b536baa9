//! Compiles a program, makes up samples all over it, and reads their names from a profile.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use object::{Object, ObjectSection, ObjectSymbol};
use scope_tests::{Run, Scratch};
use scope_trace::names::{Function, Place, RankSymbols};
use scope_trace::side::{Sample, Side, ThreadTime};
use scope_trace::spx::{self, Checksum, Writer};
use scope_trace::{Extras, Module, Sampling, StackFrame, ThreadInfo};

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/names/programs")
        .join(name)
}

/// The number of the line in a program that has this comment.
pub fn line(name: &str, comment: &str) -> u32 {
    let text = fs::read_to_string(source(name)).unwrap();
    text.lines()
        .position(|line| line.ends_with(comment))
        .unwrap() as u32
        + 1
}

/// Runs a command line, in which a program's name stands for its path.
pub fn run(scratch: &Scratch, line: &str) -> String {
    let is_program = |word: &str| !word.starts_with('/') && source(word).is_file();
    let mut words = line.split(' ').map(|it| {
        if is_program(it) {
            source(it)
        } else {
            it.into()
        }
    });
    scratch
        .command(words.next().unwrap())
        .args(words)
        .succeeds()
        .stdout
}

/// A binary as it was when it "ran", and the addresses in it that were sampled.
#[derive(Clone)]
pub struct Ran {
    pub module: Module,
    pub addresses: Vec<u64>,
}

impl Ran {
    /// With a sample at every byte of its code, or of `sweep` and the like if it is large.
    pub fn of(path: &Path) -> Self {
        let (bytes, metadata) = (fs::read(path).unwrap(), path.metadata().unwrap());
        let file = object::File::parse(&*bytes).unwrap();
        let sections = file
            .sections()
            .filter(|it| it.kind() == object::SectionKind::Text);
        let mut code: Vec<_> = sections.map(|it| (it.address(), it.size())).collect();
        if code.iter().any(|(_, size)| *size > 20_000) {
            let is_ours = |name: &str| {
                ["solver", "outside_", "_QQmain"]
                    .iter()
                    .any(|it| name.contains(it))
            };
            let ours = file.symbols().filter(|it| it.name().is_ok_and(is_ours));
            code = ours.map(|it| (it.address(), it.size())).collect();
        }
        let modified = metadata
            .modified()
            .unwrap()
            .duration_since(UNIX_EPOCH)
            .unwrap();
        Self {
            module: Module {
                path: path.to_owned(),
                build_id: file.build_id().unwrap().unwrap_or_default().to_vec(),
                file_size: metadata.len(),
                modified_ns: modified.as_nanos() as i64,
                ..Module::default()
            },
            addresses: code
                .into_iter()
                .flat_map(|(start, size)| start..start + size)
                .collect(),
        }
    }

    /// Writes a trace into `run/`. Each rank has the binary at another address.
    pub fn record(&self, scratch: &Scratch, rank: u32, change: impl FnOnce(&mut Extras)) {
        let bias = u64::from(rank) << 32;
        let frame = |address| StackFrame {
            caller: None,
            module: Some(0),
            address: address + bias,
        };
        let time = ThreadTime {
            time: 2000,
            thread: 7,
            wall_ns: 1000,
            cpu_ns: 1000,
            kernel_ns: 0,
            ..ThreadTime::default()
        };
        let sample = Sample {
            time: 1500,
            stack: 0,
        };
        let mut extras = Extras {
            threads: vec![ThreadInfo {
                native_id: 7,
                is_main: true,
                ..ThreadInfo::default()
            }],
            modules: vec![Module {
                bias,
                ..self.module.clone()
            }],
            sampling: Some(Sampling {
                period_ns: 1000,
                frames: self.addresses.iter().map(frame).collect(),
                ..Sampling::default()
            }),
            ..Extras::default()
        };
        time.encode(|record| extras.totals.count(record));
        sample.encode(|record| extras.totals.count(record));
        change(&mut extras);

        let spt = [
            &b"SCOPEPRF"[..],
            &2u32.to_le_bytes(),
            &rank.to_le_bytes(),
            &[0; 8],
        ]
        .concat();
        let path = scratch.write(format!("run/p_rank{rank:05}.spt"), &spt);
        let file = File::create(path.with_extension("spx")).unwrap();
        let mut writer = Writer::new(file, Checksum::of(&spt[..]).unwrap()).unwrap();
        writer.side(0, &sample).unwrap();
        writer.side(0, &time).unwrap();
        writer.finish(&extras).unwrap();
    }

    pub fn names(&self, scratch: &Scratch) -> Named {
        self.record(scratch, 0, |_| {});
        import(scratch, "run", "run.h5").remove(0)
    }
}

/// Builds `app` with these command lines, and names its addresses. There must be no warning.
#[track_caller]
pub fn built(lines: &[&str]) -> Named {
    let scratch = Scratch::new();
    lines.iter().for_each(|line| drop(run(&scratch, line)));
    let named = Ran::of(&scratch.join("app")).names(&scratch);
    assert_eq!(named.warnings, "");
    named
}

pub struct Named {
    pub symbols: RankSymbols,
    pub warnings: String,
}

/// What each rank's image in the profile has.
pub fn import(scratch: &Scratch, input: &str, output: &str) -> Vec<Named> {
    let mut command = scratch.command(env!("CARGO_BIN_EXE_scope-import"));
    let stderr = command
        .args(["import", input, "--quiet", "-o", output])
        .succeeds()
        .stderr;
    let warnings: String = stderr
        .lines()
        .filter(|it| !it.contains("no calls"))
        .collect();
    let file = hdf5::File::open(scratch.join(output)).unwrap();
    let images = file.dataset("scope/spx").unwrap().read_raw::<u8>().unwrap();
    let lengths = file
        .dataset("scope/spx_lengths")
        .unwrap()
        .read_raw::<usize>()
        .unwrap();
    let mut rest = &images[..];
    let named = |length| Named {
        symbols: spx::read(Cursor::new(rest.split_off(..length).unwrap()))
            .unwrap()
            .extras
            .symbols,
        warnings: warnings.clone(),
    };
    lengths.into_iter().map(named).collect()
}

impl Named {
    /// Each chain once, as in `sweep:12 > square:5`.
    pub fn chains(&self) -> BTreeSet<String> {
        let place = |place: &Place| {
            let line = place
                .line
                .map(|it| format!(":{}", it.line))
                .unwrap_or_default();
            self.symbols.functions[place.function.index()].name.clone() + &line
        };
        let chain = |places: &[Place]| Vec::from_iter(places.iter().map(place)).join(" > ");
        self.symbols
            .addresses
            .iter()
            .map(|it| chain(&it.places))
            .collect()
    }

    #[track_caller]
    pub fn has(&self, chain: &str) {
        assert!(
            self.chains().contains(chain),
            "no {chain} in {:#?}",
            self.chains()
        );
    }

    /// The one function of this name.
    #[track_caller]
    pub fn function(&self, name: &str) -> &Function {
        let all = &self.symbols.functions;
        match all.iter().filter(|it| it.name == name).collect::<Vec<_>>()[..] {
            [function] => function,
            _ => panic!("not one {name} in {all:#?}"),
        }
    }

    #[track_caller]
    pub fn declaration(&self, name: &str) -> (PathBuf, u32) {
        let declared = self.function(name).declared.unwrap();
        (
            self.symbols.files[declared.file.index()].clone().into(),
            declared.line,
        )
    }

    /// Checks that `square` is inlined into `sweep`, where the comments in `program` say.
    #[track_caller]
    pub fn has_square_in_sweep(&self, program: &str, sweep: &str, square: &str) {
        let (call, body) = (line(program, "calls square"), line(program, "in square"));
        self.has(&format!("{sweep}:{call} > {square}:{body}"));
        assert_eq!(self.declaration(sweep).0, source(program));
        assert_eq!(self.declaration(square).0, source(program));
    }
}
