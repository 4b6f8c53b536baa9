//! Who can still go on, where each waits for all of some others, or for any one of them.

/// A rank, or something that ranks wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Gate(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Needs {
    All,
    Any,
}

/// A gate opens once enough of its inputs have. One without inputs is open from the start.
#[derive(Default)]
pub(super) struct Graph {
    inputs: Vec<Vec<Gate>>,
    /// How many more of them have to open.
    lacking: Vec<usize>,
}

impl Graph {
    pub(super) fn add(&mut self, needs: Needs, inputs: Vec<Gate>) -> Gate {
        self.inputs.push(Vec::new());
        self.lacking.push(0);
        let gate = Gate(self.inputs.len() - 1);
        self.set(gate, needs, inputs);
        gate
    }

    pub(super) fn set(&mut self, gate: Gate, needs: Needs, inputs: Vec<Gate>) {
        self.lacking[gate.0] = match needs {
            Needs::All => inputs.len(),
            Needs::Any => inputs.len().min(1),
        };
        self.inputs[gate.0] = inputs;
    }

    /// Opens every gate that ever can.
    pub(super) fn settle(&mut self) {
        let gates = || (0..self.inputs.len()).map(Gate);
        let mut outputs = vec![Vec::new(); self.inputs.len()];
        for gate in gates() {
            self.inputs[gate.0]
                .iter()
                .for_each(|input| outputs[input.0].push(gate));
        }
        let mut opened = Vec::from_iter(gates().filter(|&gate| !self.is_shut(gate)));
        while let Some(gate) = opened.pop() {
            for &output in &outputs[gate.0] {
                let lacking = &mut self.lacking[output.0];
                opened.extend((*lacking == 1).then_some(output));
                *lacking = lacking.saturating_sub(1);
            }
        }
    }

    pub(super) fn is_shut(&self, gate: Gate) -> bool {
        self.lacking[gate.0] > 0
    }

    /// The inputs that keep a gate shut. After [`settle`](Self::settle), a shut gate has some.
    pub(super) fn shut_inputs(&self, gate: Gate) -> impl Iterator<Item = Gate> {
        self.inputs[gate.0]
            .iter()
            .copied()
            .filter(|&it| self.is_shut(it))
    }
}
