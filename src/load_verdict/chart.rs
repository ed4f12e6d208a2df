//! Values over the time of a run, drawn as SVG.

use maud::{Markup, html};

const WIDTH: f64 = 900.0;
const HEIGHT: f64 = 220.0;
/// The room for the labels of the axes.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 24.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 26.0;

/// One line of a chart.
pub struct Curve {
    pub name: String,
    /// The classes of its style.
    pub class: String,
    pub spans: Vec<Span>,
}

/// A value that holds from one second of the run to another.
#[derive(Clone, Copy)]
pub struct Span {
    pub from: f64,
    pub until: f64,
    pub value: f64,
}

/// How values are placed on an axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    /// Linear, with no tick between whole numbers.
    Counts,
    /// For times, where a stall is thousands of times the rest.
    Logarithmic,
}

struct Axis {
    scale: Scale,
    /// The first and the last tick are the ends of the axis.
    ticks: Vec<f64>,
}

impl Axis {
    fn new(scale: Scale, values: impl Iterator<Item = f64> + Clone, most_steps: f64) -> Axis {
        let values = values.filter(|value| value.is_normal() && *value > 0.0);
        let highest = values.clone().reduce(f64::max).unwrap_or(1.0);
        if scale == Scale::Logarithmic {
            let lowest = values.reduce(f64::min).unwrap_or(1.0).log10().floor() as i32;
            let powers = lowest..=(highest.log10().ceil() as i32).max(lowest + 1);
            return Axis { scale, ticks: powers.map(|power| 10_f64.powi(power)).collect() };
        }
        let least_step =
            (highest / most_steps).max(if scale == Scale::Counts { 1.0 } else { 0.001 });
        let power = 10_f64.powf(least_step.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
        let step = steps.into_iter().find(|&step| step >= least_step).unwrap_or(10.0 * power);
        // A run overshoots its duration by a moment, which needs no further tick.
        let count = (highest / step - 0.02).ceil().max(1.0) as u32;
        Axis { scale, ticks: (0..=count).map(|tick| f64::from(tick) * step).collect() }
    }

    /// The position of `value`, from 0 at the start of the axis to 1 at the end.
    fn share(&self, value: f64) -> f64 {
        let (first, last) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        match self.scale {
            Scale::Logarithmic => (value.max(first) / first).ln() / (last / first).ln(),
            _ => value / last,
        }
    }
}

/// A number with no more digits than a reader needs.
fn label(value: f64) -> String {
    let text = format!("{value:.*}", if value < 100.0 { 3 } else { 0 });
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A chart with its caption and legend. Pointing at a line shows its value.
pub fn draw(title: &str, scale: Scale, all_series: &[Curve], seconds: f64) -> Markup {
    let spans = all_series.iter().flat_map(|series| &series.spans);
    let time = Axis::new(Scale::Linear, spans.clone().map(|it| it.until).chain([seconds]), 12.0);
    let values = Axis::new(scale, spans.map(|span| span.value), 5.0);
    let x = |second| (LEFT + time.share(second) * (WIDTH - LEFT - RIGHT)).round();
    let y = |value| (HEIGHT - BOTTOM - values.share(value) * (HEIGHT - TOP - BOTTOM)).round();
    // Each span is a level step. A gap between two stays empty.
    let path = |spans: &[Span]| {
        let mut end = None;
        let step = |span: &Span| {
            let command = if end.replace(span.until) == Some(span.from) { 'L' } else { 'M' };
            format!("{command}{} {}H{}", x(span.from), y(span.value), x(span.until))
        };
        spans.iter().map(step).collect::<String>()
    };
    html! {
        figure {
            figcaption {
                b { (title) }
                @for series in all_series { span.key.(series.class) { (series.name) } }
            }
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(title) {
                @for &tick in &values.ticks {
                    line.grid x1=(LEFT) x2=(WIDTH - RIGHT) y1=(y(tick)) y2=(y(tick)) {}
                    text x=(LEFT - 8.0) y=(y(tick) + 4.0) text-anchor="end" { (label(tick)) }
                }
                @for &tick in &time.ticks {
                    text x=(x(tick)) y=(HEIGHT - 6.0) text-anchor="middle" { (label(tick)) " s" }
                }
                @for series in all_series.iter().rev() {
                    path class=(series.class) d=(path(&series.spans)) {}
                    @for span in &series.spans {
                        circle cx=(x(span.from.midpoint(span.until))) cy=(y(span.value)) r="6" {
                            title { (series.name) ": " (label(span.value)) ", until " (label(span.until)) " s" }
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_has_round_ticks_whatever_its_values() {
        let ticks = |scale, values: &[f64]| {
            let axis = Axis::new(scale, values.iter().copied(), 5.0);
            axis.ticks.into_iter().map(label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(ticks(Scale::Linear, &[0.0, 41_000.0]), "0 10000 20000 30000 40000 50000");
        assert_eq!(ticks(Scale::Counts, &[0.0]), "0 1");
        assert_eq!(ticks(Scale::Logarithmic, &[0.0, 0.04, 700.0]), "0.01 0.1 1 10 100 1000");
        assert_eq!(ticks(Scale::Logarithmic, &[]), "1 10");
    }
}
