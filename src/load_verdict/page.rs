//! A verdict as one web page, with no script and nothing to fetch.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::LoadVerdict;
use super::baseline::Trend;
use super::chart::{self, Curve, Scale, Span};
use crate::load::{LoadReport, OPERATION_HEADINGS, show_millis};

const STYLE: &str = include_str!("page.css");

/// The page of a test that ran.
pub fn of_verdict(verdict: &LoadVerdict) -> String {
    let run = verdict.typical_run();
    let baseline = verdict.gate.baseline.as_ref().map(|baseline| &baseline.0);
    let word = if verdict.has_passed() { "PASSED" } else { "FAILED" };
    let met = verdict.requirements.iter().filter(|it| it.met).map(|it| it.sentence());
    let reasons = [verdict.failures(), verdict.caveats(), met.collect()].concat();
    let body = html! {
        (banner(word, &reasons))
        (settings(verdict, baseline))
        (headline(run))
        @for warning in &run.warnings { p.warning { (warning) } }
        h2 { "Operations" }
        (table(&OPERATION_HEADINGS, run.operation_cells().map(|cells| (cells[2] != "0", cells))))
        h2 { "Over time" }
        (charts(run, baseline))
        (faults(run))
        (comparisons(verdict))
        (ranges(verdict))
    };
    document(&format!("{word}: noughts load, {}", run.started_at), body)
}

/// The page of a test that could not run.
pub fn of_error(error: &anyhow::Error) -> String {
    let reason = format!("The test could not run: {error:#}");
    document("FAILED: noughts load", banner("FAILED", &[reason]))
}

fn document(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main { (body) } }
        }
    };
    page.into_string()
}

fn banner(word: &str, reasons: &[String]) -> Markup {
    html! {
        header.(word.to_lowercase()) {
            h1 { (word) small { "noughts load" } }
            @if !reasons.is_empty() { ul { @for reason in reasons { li { (reason) } } } }
        }
    }
}

fn settings(verdict: &LoadVerdict, baseline: Option<&Value>) -> Markup {
    let run = verdict.typical_run();
    html! {
        dl.settings {
            dt { "Started" } dd { time { (run.started_at) } }
            dt { "Target" } dd { (run.target) @if run.own_daemon { ", a daemon started for this test" } }
            dt { "Version" } dd { "noughts " (run.version) }
            dt { "Load" }
            dd {
                (run.load)
                @if let Some(rate) = &run.rate { ", at " (rate.wanted) " moves per second" }
                @if run.ramp_seconds > 0.0 { ", with a ramp of " (run.ramp_seconds) " s" }
                br; (run.shape())
            }
            @if verdict.runs.len() > 1 {
                dt { "Runs" }
                dd { "The verdict uses the medians of " (verdict.runs.len()) " runs. The table of operations and the charts show one run." }
            }
            @if let Some(baseline) = baseline {
                dt { "Baseline" }
                dd {
                    @match ["started_at", "target", "version"].map(|field| baseline[field].as_str()) {
                        [Some(start), Some(target), Some(version)] => { (start) ", " (target) ", noughts " (version) }
                        _ => "The baseline does not record its start time, target or version.",
                    }
                }
            }
        }
    }
}

fn headline(run: &LoadReport) -> Markup {
    let latency = |millis| format!("{} ms", show_millis(millis));
    let figures = [
        ("moves per second", format!("{:.0}", run.moves_per_second)),
        ("games per second", format!("{:.0}", run.games_per_second)),
        ("p50 latency", latency(run.latency_ms.p50)),
        ("p99 latency", latency(run.latency_ms.p99)),
        ("faults", run.fault_count.to_string()),
    ];
    html! { dl.headline { @for (name, value) in figures { div { dt { (name) } dd { (value) } } } } }
}

/// Each row comes with whether it is one that fails the test.
fn table<const N: usize>(
    headings: &[&str; N],
    rows: impl Iterator<Item = (bool, [String; N])>,
) -> Markup {
    html! {
        div.table { table {
            thead { tr { @for heading in headings { th { (heading) } } } }
            tbody {
                @for (is_bad, cells) in rows {
                    tr class=[is_bad.then_some("failed")] {
                        th scope="row" { (cells[0]) }
                        @for cell in &cells[1..] { td { (cell) } }
                    }
                }
            }
        } }
    }
}

/// One field of a report's timeline. A time is 0 where nothing was answered, and is left out there.
fn spans(report: &Value, field: &str) -> Vec<Span> {
    let mut end = 0.0;
    let span = |point: &Value| {
        let until = point["until_second"].as_f64()?;
        let from = std::mem::replace(&mut end, until);
        let value =
            point[field].as_f64().filter(|&value| value > 0.0 || !field.ends_with("_ms"))?;
        Some(Span { from, until, value })
    };
    report["timeline"].as_array().into_iter().flatten().filter_map(span).collect()
}

fn charts(run: &LoadReport, baseline: Option<&Value>) -> Markup {
    let report = json!(run);
    // Each line is a field of the timeline, with its name and its colour.
    let draw = |title, scale, lines: &[(&str, &str, &str)]| {
        let mut all_series = Vec::new();
        for &(field, name, colour) in lines {
            let spans = spans(&report, field);
            all_series.push(Curve { name: name.into(), class: colour.into(), spans });
        }
        // More than two lines from the baseline would crowd the chart.
        for &(field, name, colour) in lines.iter().take(2) {
            let spans = baseline.map(|baseline| spans(baseline, field)).unwrap_or_default();
            let (name, class) = (format!("baseline {name}"), format!("{colour} baseline"));
            all_series.push(Curve { name, class, spans });
        }
        all_series.retain(|series| !series.spans.is_empty());
        chart::draw(title, scale, &all_series, run.seconds)
    };
    let latencies = [
        ("p50_ms", "p50", "blue"),
        ("p99_ms", "p99", "red"),
        ("max_ms", "max", "grey"),
        ("longest_wait_ms", "long wait for any line", "purple"),
    ];
    html! {
        (draw("Throughput, in moves per second", Scale::Linear, &[("moves_per_second", "moves", "blue")]))
        (draw("Latency, in ms", Scale::Logarithmic, &latencies))
        (draw("Faults", Scale::Counts, &[("faults", "faults", "red")]))
        (draw("Connections", Scale::Counts, &[("connections", "open", "blue")]))
    }
}

fn faults(run: &LoadReport) -> Markup {
    html! {
        @if run.fault_count > 0 { h2 { "Faults" } }
        @for (kind, faults) in run.faults() {
            h3 { (faults.count) " " (kind) }
            p { "First: " code { (faults.first) } }
            @if !faults.last_lines.is_empty() { pre { (faults.last_lines.join("\n")) } }
        }
    }
}

fn comparisons(verdict: &LoadVerdict) -> Markup {
    let rows = verdict.comparisons.iter().map(|(&figure, comparison)| {
        let is_bad = matches!(comparison.verdict, Trend::Slower | Trend::NotMeasured);
        (is_bad, comparison.cells(figure))
    });
    html! {
        @if !verdict.comparisons.is_empty() {
            h2 { "Compared with the baseline" }
            @for difference in &verdict.differences {
                p.warning { "The baseline was run with different settings: " (difference) "." }
            }
            (table(&["figure", "baseline", "now", "change"], rows))
        }
    }
}

fn ranges(verdict: &LoadVerdict) -> Markup {
    let rows = verdict.figures.iter().map(|(figure, range)| {
        let [median, min, max] = [range.median, range.min, range.max].map(|it| figure.show(it));
        (false, [figure.to_string(), median, min, max])
    });
    html! {
        @if verdict.runs.len() > 1 {
            h2 { "Over all " (verdict.runs.len()) " runs" }
            (table(&["figure", "median", "lowest", "highest"], rows))
        }
    }
}
