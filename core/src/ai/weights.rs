//! Learned weights as a file: each is two bytes of fixed point, the low byte first.

const UNITS: f32 = 2048.0;

pub fn decode(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / UNITS).collect()
}

pub fn encode(weights: &[f32]) -> Vec<u8> {
    weights.iter().flat_map(|weight| ((weight * UNITS).round() as i16).to_le_bytes()).collect()
}

/// The expected score for which a network's output stands.
pub fn logistic(output: f32) -> f32 {
    1.0 / (1.0 + (-output).exp())
}
