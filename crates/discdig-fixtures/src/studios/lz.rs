//! A plain search for repeats, which the compressors share.

/// One step through the input.
pub enum Step {
    Literal(u8),
    Copy { distance: usize, count: usize },
}

/// `bytes` as literals and the longest copies of `shortest` to `longest` bytes within `window`.
pub fn steps(bytes: &[u8], window: usize, shortest: usize, longest: usize) -> Vec<Step> {
    let (mut steps, mut at) = (Vec::new(), 0);
    let mut seen = vec![Vec::new(); 256];
    while at < bytes.len() {
        let matching = |distance: usize| {
            bytes[at..].iter().zip(&bytes[at - distance..]).take(longest).take_while(|(a, b)| a == b).count()
        };
        let distances = seen[usize::from(bytes[at])].iter().map(|earlier| at - earlier);
        let best = distances
            .filter(|&distance| distance <= window)
            .map(|distance| (distance, matching(distance)))
            .max_by_key(|best| best.1);
        let copy = best.filter(|&(_, count)| count >= shortest);
        steps.push(copy.map_or(Step::Literal(bytes[at]), |(distance, count)| Step::Copy { distance, count }));
        for _ in 0..copy.map_or(1, |(_, count)| count) {
            seen[usize::from(bytes[at])].push(at);
            at += 1;
        }
    }
    steps
}
