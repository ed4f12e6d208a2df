//! Gradient descent with Adam (Kingma and Ba, 2014), and a little decay of the weights.

const MEAN_MEMORY: f32 = 0.9;
const SQUARE_MEMORY: f32 = 0.999;
const DECAY: f32 = 0.01;

pub struct Adam {
    /// Summed over a batch by the caller, and cleared by each step.
    pub gradient: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    pub fn new(length: usize) -> Adam {
        let zeros = || vec![0.0; length];
        Adam { gradient: zeros(), means: zeros(), squares: zeros(), steps: 0 }
    }

    /// Moves each weight by about `rate` at most, and holds it within `limit` of 0.
    pub fn step(&mut self, weights: &mut [f32], rate: f32, limit: f32) {
        self.steps += 1;
        let pace = rate * (1.0 - SQUARE_MEMORY.powi(self.steps)).sqrt()
            / (1.0 - MEAN_MEMORY.powi(self.steps));
        let moments = self.means.iter_mut().zip(&mut self.squares);
        for ((weight, gradient), (mean, square)) in
            weights.iter_mut().zip(&mut self.gradient).zip(moments)
        {
            // Without the small terms, idle moments would sink to numbers that processors are slow at.
            let slope = std::mem::take(gradient) + 1e-15;
            *mean = MEAN_MEMORY * *mean + (1.0 - MEAN_MEMORY) * slope;
            *square = SQUARE_MEMORY * *square + (1.0 - SQUARE_MEMORY) * slope * slope;
            let moved = *weight * (1.0 - rate * DECAY) - pace * *mean / (square.sqrt() + 1e-6);
            *weight = moved.max(-limit).min(limit);
        }
    }
}
