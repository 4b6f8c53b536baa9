//! Crank-Nicolson time steps, each solved by conjugate gradients.

use scope::profile;

use crate::field::Field;

/// How far the residual must fall below the right-hand side.
const TOLERANCE: f64 = 1e-8;

pub struct Solver {
    pub u: Field,
    /// Half the time step over the square of the grid's spacing.
    weight: f64,
    residual: Field,
    direction: Field,
    product: Field,
}

/// How one step's iteration went.
pub struct Convergence {
    pub iterations: u32,
    pub residual: f64,
}

#[profile]
impl Solver {
    pub fn new(n: u16, time_step: f64) -> Self {
        let u = Field::exact(n, 0.0);
        Self {
            weight: time_step / 2.0 * (f64::from(n) + 1.0).powi(2),
            residual: u.clone(),
            direction: u.clone(),
            product: u.clone(),
            u,
        }
    }

    /// Solves `(1 - weight * laplacian) next = (1 + weight * laplacian) u`, starting from `u`.
    pub fn step(&mut self) -> Convergence {
        self.residual.set_to_stencil(-self.weight, &self.u);
        let scale = self.residual.dot(&self.residual);
        self.product.set_to_stencil(self.weight, &self.u);
        self.residual.axpby(-1.0, &self.product, 1.0);
        self.solve(scale)
    }

    fn solve(&mut self, scale: f64) -> Convergence {
        let mut squared = self.residual.dot(&self.residual);
        let mut iterations = 0;
        self.direction.axpby(1.0, &self.residual, 0.0);
        while squared > TOLERANCE.powi(2) * scale {
            self.product.set_to_stencil(self.weight, &self.direction);
            let length = squared / self.direction.dot(&self.product);
            self.u.axpby(length, &self.direction, 1.0);
            self.residual.axpby(-length, &self.product, 1.0);

            let previous = squared;
            squared = self.residual.dot(&self.residual);
            self.direction
                .axpby(1.0, &self.residual, squared / previous);
            iterations += 1;
        }
        Convergence {
            iterations,
            residual: (squared / scale).sqrt(),
        }
    }
}
