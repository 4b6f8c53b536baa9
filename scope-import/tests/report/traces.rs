//! Writes traces with exactly the calls that a test wants.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use scope_trace::side::{
    Awaited, Caller, ForkId, Link, LinkStep, Need, OpenCall, Sample, Side, ThreadTime,
};
use scope_trace::spt::{ColumnWriter, Heading, lay_out};
use scope_trace::spx::{self, Checksum};
use scope_trace::{
    CodeAddress, Extras, Frame, FrameValue, Location, Message, MessageKind, RegionInfo, Slice,
    ThreadInfo, Traffic, Usage, ValueKind,
};

use self::stacks::Stacks;

// Other tests include this file by its path.
#[path = "stacks.rs"]
mod stacks;

pub const MS: i64 = 1_000_000;

/// One rank. Each call and frame goes where the clock of the current thread stands.
#[derive(Default)]
pub struct Trace {
    pub extras: Extras,
    now: i64,
    thread: u32,
    calls: BTreeMap<(u32, u32), Vec<(i64, i64)>>,
    messages: Vec<Message>,
    callers: Vec<Caller>,
    awaited: Option<Awaited>,
    stacks: Stacks,
    /// Each with its thread.
    samples: Vec<(u32, Sample)>,
    times: Vec<(u32, ThreadTime)>,
    links: Vec<(u32, Link)>,
    open: Vec<(u32, OpenCall)>,
}

/// A thread, one of its forks, and the time of that.
#[derive(Clone, Copy, Default)]
pub struct Parent(u64, u32, i64);

impl Trace {
    pub fn of(record: impl FnOnce(&mut Self)) -> Self {
        let mut trace = Self::default();
        trace.thread("", 0);
        record(&mut trace);
        trace
    }

    /// Goes on with a new thread, from `time` after the start.
    pub fn thread(&mut self, name: &str, time: i64) -> &mut Self {
        self.thread = self.extras.threads.len() as u32;
        self.now = 1000 * MS + time;
        let (name, is_main) = (name.to_owned(), self.thread == 0);
        self.extras.threads.push(ThreadInfo {
            name,
            is_main,
            native_id: self.thread.into(),
            ..ThreadInfo::default()
        });
        self
    }

    /// Gives a region one more location.
    pub fn at(&mut self, name: &str, file: &str, first: u32, last: u32) -> &mut Self {
        let region = self.region(name) as usize;
        let mut location = Location::new(file, Some(first));
        location.end_line = Some(last);
        self.extras.regions[region].locations.push(location);
        self
    }

    pub fn call(&mut self, name: &str, ns: i64) -> &mut Self {
        self.around(name, |trace| trace.now += ns - 2)
    }

    /// A call of an MPI routine from a place such as `sweep:3`.
    pub fn mpi(&mut self, routine: &str, place: &str, inside: impl FnOnce(&mut Self)) -> &mut Self {
        self.called_from(place, routine).around(routine, inside)
    }

    /// Says from where the next call, which is of `routine`, is made.
    pub fn called_from(&mut self, place: &str, routine: &str) -> &mut Self {
        let address = self.stacks.address(place, &mut self.extras);
        self.extras.modules[0].end = address + 1;
        let noted = CodeAddress { module: 0, address };
        self.extras.code.addresses.push(noted);
        // The mark of a rank that ran with the MPI wrappers.
        self.extras
            .metadata
            .entry("mpi_size".into())
            .or_insert("1".into());
        let (time, region) = (self.now, self.region(routine));
        self.callers.push(Caller {
            time,
            region,
            address,
        });
        self
    }

    /// Lets time pass.
    pub fn pause(&mut self, ns: i64) -> &mut Self {
        self.now += ns;
        self
    }

    /// Runs in `stack`, with a sample in each millisecond.
    pub fn compute(&mut self, stack: &str, milliseconds: i64) -> &mut Self {
        let stack = self.stacks.add(stack, MS, &mut self.extras);
        let times = (0..milliseconds).map(|n| self.now + n * MS / 2);
        self.samples
            .extend(times.map(|time| (self.thread, Sample { time, stack })));
        self.spend(milliseconds, 1, 0)
    }

    pub fn enter_kernel(&mut self, milliseconds: i64) -> &mut Self {
        self.spend(milliseconds, 1, 1)
    }

    pub fn sleep(&mut self, milliseconds: i64) -> &mut Self {
        self.spend(milliseconds, 0, 0)
    }

    /// Is ready to run, and has no CPU.
    pub fn queue(&mut self, milliseconds: i64) -> &mut Self {
        self.sleep(milliseconds);
        self.times.last_mut().unwrap().1.queued_ns = milliseconds * MS;
        self
    }

    /// Makes it a trace whose kernel tells sleep from waiting for a CPU.
    pub fn with_queue_times(&mut self) -> &mut Self {
        self.extras.usage = Some(Usage {
            has_queue_times: true,
            ..Usage::default()
        });
        self
    }

    /// `cpu` and `kernel` are 1 if the time counts as such.
    fn spend(&mut self, milliseconds: i64, cpu: i64, kernel: i64) -> &mut Self {
        let wall_ns = milliseconds * MS;
        self.now += wall_ns;
        let time = ThreadTime {
            time: self.now,
            thread: self.thread.into(),
            wall_ns,
            cpu_ns: cpu * wall_ns,
            kernel_ns: kernel * wall_ns,
            ..ThreadTime::default()
        };
        self.times.push((self.thread, time));
        self
    }

    /// A call that lasts a nanosecond longer at each end than what is in it.
    pub fn around(&mut self, name: &str, inside: impl FnOnce(&mut Self)) -> &mut Self {
        let (region, start) = (self.region(name), self.now);
        self.now += 1;
        inside(self);
        self.now += 1;
        self.calls
            .entry((region, self.thread))
            .or_default()
            .push((start, self.now));
        self
    }

    /// Begins a call that never ends, and is known to last until `time` after the start.
    pub fn begin(&mut self, name: &str, time: i64) -> &mut Self {
        let open_ns = 1000 * MS + time - self.now;
        let call = OpenCall {
            region: self.region(name),
            start: self.now,
            open_ns,
            own_ns: open_ns,
            is_leaked: false,
        };
        self.open.push((self.thread, call));
        self.pause(1)
    }

    /// Begins an `MPI_Recv` whose message has not come by `time` after the start.
    pub fn hang(&mut self, peer: i32, tag: i32, time: i64) -> &mut Self {
        self.awaited = Some(Awaited {
            time: self.now,
            need: Need::Message,
            peer,
            tag,
            order: 0,
            ..Awaited::END
        });
        self.begin("MPI_Recv", time)
    }

    /// Offers the innermost call as a parent.
    pub fn fork(&mut self) -> Parent {
        let id = self.links.len() as u32 + 1;
        self.link(LinkStep::Fork(ForkId(id)));
        Parent(self.thread.into(), id, self.now)
    }

    pub fn adopt(&mut self, parent: Parent, inside: impl FnOnce(&mut Self)) -> &mut Self {
        inside(self.adopt_for_good(parent));
        self.link(LinkStep::Release);
        self.pause(1)
    }

    pub fn adopt_for_good(&mut self, parent: Parent) -> &mut Self {
        self.link(LinkStep::Adopt {
            thread: parent.0,
            fork: ForkId(parent.1),
            age_ns: (self.now + 1 - parent.2).max(0),
            depth: None,
        });
        self.pause(1)
    }

    fn link(&mut self, step: LinkStep) {
        self.now += 1;
        let time = self.now;
        self.links.push((self.thread, Link { time, step }));
    }

    pub fn frame(&mut self, step: i64, inside: impl FnOnce(&mut Self)) {
        let start = self.now;
        inside(self);
        self.extras.frames.list.push(Frame {
            step,
            start,
            end: self.now,
        });
    }

    /// Sets a scalar of the frame that is open.
    pub fn set(&mut self, name: &str, value: f64) {
        let frames = &mut self.extras.frames;
        let name = frames
            .names
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| {
                frames.names.push(name.to_owned());
                frames.names.len() - 1
            });
        let (frame, name) = (frames.list.len() as u32, name as u32);
        frames.values.push(FrameValue {
            frame,
            name,
            kind: ValueKind::Scalar,
            value,
        });
    }

    /// An `MPI_Send` or `MPI_Recv` of 800 bytes.
    pub fn message(&mut self, kind: MessageKind, peer: i32, ns: i64) -> &mut Self {
        let order = self.messages.len() as u64;
        self.messages.push(Message {
            time: self.now,
            kind,
            peer,
            tag: 0,
            communicator: 0,
            bytes: 800,
            order,
        });
        if kind != MessageKind::Send {
            return self.call("MPI_Recv", ns);
        }
        let before = self.extras.totals.traffic.pop().unwrap_or_default();
        self.extras.totals.traffic.push(Traffic {
            peer,
            count: before.count + 1,
            bytes: before.bytes + 800,
        });
        self.call("MPI_Send", ns)
    }

    fn region(&mut self, name: &str) -> u32 {
        let regions = &mut self.extras.regions;
        let index = regions
            .iter()
            .rposition(|region| region.name == name)
            .unwrap_or_else(|| {
                regions.push(RegionInfo::new(name, []));
                regions.len() - 1
            });
        index as u32
    }

    pub fn write(mut self, directory: &Path, rank: u32) {
        fs::create_dir_all(directory).unwrap();
        let path = directory.join(format!("profile_rank{rank:05}.spt"));
        let file = File::create(&path).unwrap();
        let mut columns = BTreeMap::<u32, Vec<(i64, i64)>>::new();
        for (&(region, thread), calls) in &mut self.calls {
            calls.sort_unstable();
            columns.entry(region).or_default().extend(&*calls);
            self.extras.slices.push(Slice {
                region,
                thread,
                calls: calls.len() as u64,
            });
        }
        let headings = Vec::from_iter(columns.iter().map(|(&region, calls)| {
            let RegionInfo {
                name, locations, ..
            } = &self.extras.regions[region as usize];
            Heading {
                name,
                location: locations.first(),
                calls: calls.len() as u64,
            }
        }));
        for (place, calls) in lay_out(&file, rank, &headings)
            .unwrap()
            .into_iter()
            .zip(columns.values())
        {
            let mut writer = ColumnWriter::new(&file, place, calls.len()).unwrap();
            for &(start, end) in calls {
                let slot = writer.begin(start).unwrap();
                writer.end(slot, end).unwrap();
            }
            writer.flush().unwrap();
        }

        let checksum = Checksum::of(File::open(&path).unwrap()).unwrap();
        let mut companion =
            spx::Writer::new(File::create(&spx::paths(&path)[0]).unwrap(), checksum).unwrap();
        for message in self.messages {
            companion.side(0, &message).unwrap();
        }
        for caller in self.callers {
            caller.encode(|record| self.extras.totals.count(record));
            companion.side(0, &caller).unwrap();
        }
        if let Some(awaited) = self.awaited {
            awaited.encode(|record| self.extras.totals.count(record));
            companion.side(0, &awaited).unwrap();
        }
        for (thread, sample) in self.samples {
            sample.encode(|record| self.extras.totals.count(record));
            companion.side(thread, &sample).unwrap();
        }
        for (thread, time) in self.times {
            time.encode(|record| self.extras.totals.count(record));
            companion.side(thread, &time).unwrap();
        }
        for (thread, link) in self.links {
            link.encode(|record| self.extras.totals.count(record));
            companion.side(thread, &link).unwrap();
        }
        for (thread, call) in self.open {
            call.encode(|record| self.extras.totals.count(record));
            companion.side(thread, &call).unwrap();
        }
        companion.finish(&self.extras).unwrap();
    }
}
