use sparkwhy_model::Run;

/// For each stage, the wall time that it accounts for: stages that run together share the clock
/// equally, so the shares add up to the time in which anything ran.
pub(super) fn wall_shares(run: &Run) -> Vec<f64> {
    let mut edges = Vec::new();
    for (place, stage) in run.stages.values().enumerate() {
        if let (Some(start), Some(duration)) = (stage.started(), stage.duration()) {
            edges.extend([(start, -1, place), (start.saturating_add(duration), 1, place)]);
        }
    }
    edges.sort_unstable();
    let mut shares = vec![0.0; run.stages.len()];
    // `earned` is what a stage that had run from the beginning would have by now.
    let (mut earned, mut running, mut previous) = (0.0, 0, 0);
    for (at, sign, place) in edges {
        if running > 0 {
            earned += at.saturating_sub(previous) as f64 / f64::from(running);
        }
        shares[place] += f64::from(sign) * earned;
        (running, previous) = (running - sign, at);
    }
    shares
}
