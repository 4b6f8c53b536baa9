//! A large C++ program, and a trace of samples that are spread all over it.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use scope_trace::side::{Sample, Side, ThreadTime};
use scope_trace::spx::{Checksum, Writer};
use scope_trace::{Extras, Module, Sampling, StackFrame, ThreadInfo, spt};

const BUILD_ID: [u8; 8] = *b"bench-id";
const PERIOD_NS: i64 = 1_000_000;
/// Of the different frames in the stacks, these call others, and these are innermost.
const CALLERS: usize = 50_000;
const LEAVES: usize = 250_000;

/// One source file. Its standard containers bring the types and the inlining of real C++.
fn source() -> String {
    let mut text = "#include <algorithm>\n#include <map>\n#include <string>\n#include <vector>\n\
                    namespace unit0000 {\n"
        .to_owned();
    for n in 0..60 {
        _ = writeln!(
            text,
            "double f{n}(std::vector<double> &v, std::map<int, std::string> &m) {{\n\
             \x20   double sum = {n};\n\
             \x20   for (double x : v) sum += std::max(x * x, sum / {n}.5);\n\
             \x20   v.push_back(sum);\n\
             \x20   m[{n}] += std::to_string(v.size());\n\
             \x20   return *std::lower_bound(v.begin(), v.end(), sum);\n\
             }}"
        );
    }
    text + "}\n"
}

/// Links `app`, of at least `bytes`. Compiling that much takes an hour, so one object file is
/// compiled, and each copy of it gets another namespace and source file.
pub fn build(directory: &Path, bytes: u64) -> io::Result<()> {
    fs::write(directory.join("unit0000.cpp"), source())?;
    fs::write(directory.join("main.cpp"), "int main() {}")?;
    output(directory, "g++ -g -O2 -c unit0000.cpp -o unit.o")?;
    let object = fs::read(directory.join("unit.o"))?;
    let marks =
        Vec::from_iter((0..object.len()).filter(|&at| object[at..].starts_with(b"unit0000")));
    let id = scope_trace::binaries::hex(&BUILD_ID);
    let (mut link, mut made, mut wanted) =
        (format!("g++ main.cpp -o app -Wl,--build-id=0x{id}"), 0, 8);
    loop {
        for unit in made..wanted {
            let (name, mut copy) = (format!("unit{unit:04}"), object.clone());
            marks
                .iter()
                .for_each(|&at| copy[at..at + 8].copy_from_slice(name.as_bytes()));
            fs::write(directory.join(format!("{name}.o")), copy)?;
            fs::write(directory.join(format!("{name}.cpp")), source())?;
            link += &format!(" {name}.o");
        }
        output(directory, &link)?;
        let size = directory.join("app").metadata()?.len();
        if size >= bytes {
            return Ok(());
        }
        // The copies share their strings, so each adds less than the mean so far.
        (made, wanted) = (wanted, wanted * bytes / size * 21 / 20 + 1);
    }
}

/// Writes a trace of `app` into `run/`, and its different addresses into `addresses`.
pub fn record(directory: &Path, samples: usize) -> io::Result<()> {
    fs::create_dir_all(directory.join("run"))?;
    let trace = directory.join("run/app_rank00000.spt");
    spt::lay_out(&File::create(&trace)?, 0, &[])?;
    let period = 0..samples as i64 * PERIOD_NS;
    add_samples(directory, &trace, Extras::default(), period, samples)
}

/// Spreads samples of `app` over a `period` of `trace`, whose regions `calls` describes.
pub fn add_samples(
    directory: &Path,
    trace: &Path,
    calls: Extras,
    period: Range<i64>,
    samples: usize,
) -> io::Result<()> {
    let period_ns = (period.end - period.start) / samples as i64;
    let symbols = output(directory, "nm --print-size app")?;
    let function = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [start, size, "T", _] => {
            let [start, size] = [start, size].map(|it| u64::from_str_radix(it, 16).ok());
            start.zip(size)
        }
        _ => None,
    };
    let functions = Vec::from_iter(symbols.lines().filter_map(function));
    let mut state = 0_u64;
    let mut below = |limit: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let frames = Vec::from_iter((0..CALLERS + LEAVES).map(|index| {
        let (start, size) = functions[below(functions.len())];
        StackFrame {
            caller: (index > 0).then(|| below(index.min(CALLERS)) as u32),
            module: Some(0),
            address: start + below(size as usize) as u64,
        }
    }));
    let addresses = std::collections::BTreeSet::from_iter(frames.iter().map(|it| it.address));
    let addresses = String::from_iter(addresses.iter().map(|it| format!("{it:#x}\n")));
    fs::write(directory.join("addresses"), addresses)?;

    let out = BufWriter::new(File::create(trace.with_extension("spx"))?);
    let mut writer = Writer::new(out, Checksum::of(File::open(trace)?)?)?;
    let mut extras = Extras {
        threads: vec![ThreadInfo {
            native_id: 1,
            is_main: true,
            ..ThreadInfo::default()
        }],
        modules: vec![Module {
            path: directory.join("app"),
            build_id: BUILD_ID.into(),
            ..Module::default()
        }],
        sampling: Some(Sampling {
            period_ns,
            frames,
            ..Sampling::default()
        }),
        ..calls
    };
    for index in 1..=samples as i64 {
        let sample = Sample {
            time: period.start + index * period_ns,
            stack: (CALLERS + below(LEAVES)) as u32,
        };
        add(&sample, &mut writer, &mut extras)?;
        if index % 100 == 0 {
            let (time, ns) = (sample.time + 1, 100 * period_ns);
            let used = ThreadTime {
                time,
                thread: 1,
                wall_ns: ns,
                cpu_ns: ns,
                kernel_ns: 0,
                ..ThreadTime::default()
            };
            add(&used, &mut writer, &mut extras)?;
        }
    }
    io::Write::flush(&mut writer.finish(&extras)?)
}

fn add(
    value: &impl Side,
    writer: &mut Writer<impl io::Write>,
    extras: &mut Extras,
) -> io::Result<()> {
    value.encode(|record| extras.totals.count(record));
    writer.side(0, value)
}

fn output(directory: &Path, line: &str) -> io::Result<String> {
    let output = Command::new("sh")
        .args(["-c", line])
        .current_dir(directory)
        .output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr))),
    }
}
