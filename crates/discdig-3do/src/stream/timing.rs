//! From time stamps to a constant frame rate.

use discdig_core::media::FrameRate;

use super::chunks::greatest_common_divisor;

/// The clock ticks once in 184 samples at 44,100 Hz: 11,025 times in 46 seconds, not the nominal 240 a second.
const TICKS: u32 = 11_025;
const SECONDS: u32 = 46;
pub const TICKS_A_SECOND: f64 = TICKS as f64 / SECONDS as f64;

/// A longer step between frames, like a step back, is a jump of the clock and not a wait.
const LONGEST_STEP: u64 = 60 * 240;
/// The step of a film with one frame: 15 a second.
const USUAL_STEP: u64 = 16;
/// One field of the display. No frame can show for less.
const FIELD: u64 = 4;
/// How many ticks a frame may lie from its stamp before the film counts as having no constant rate.
const TOLERANCE: f64 = 2.0;
/// Periods are kept in this fraction of a tick, so that rates fit in 32 bits.
const PRECISION: u64 = 10_000;

pub struct Timing {
    /// The length of a slot, in ticks times [`PRECISION`].
    period: u64,
    /// The slot of each frame, from 0.
    pub slots: Vec<u64>,
    /// The furthest that a frame lies from its stamp, in ticks.
    pub rounding: f64,
    /// The frames whose stamps jump. Each follows the one before at the usual step.
    pub jumps: Vec<usize>,
}

impl Timing {
    pub fn of(stamps: &[u32]) -> Self {
        let steps: Vec<_> = stamps
            .windows(2)
            .map(|pair| pair[1].checked_sub(pair[0]).map(u64::from).filter(|&step| step <= LONGEST_STEP))
            .collect();
        let mut forward: Vec<_> = steps.iter().flatten().copied().filter(|&step| step > 0).collect();
        forward.sort_unstable();
        let usual = forward.get(forward.len().saturating_sub(1) / 2).copied().unwrap_or(USUAL_STEP);

        let jumps = (1..).zip(&steps).filter(|(_, step)| step.is_none()).map(|(frame, _)| frame).collect();
        let mut ticks = vec![0; stamps.len().min(1)];
        for (frame, step) in steps.iter().enumerate() {
            // A film that was never stamped has nothing but steps of 0.
            ticks.push(ticks[frame] + step.filter(|_| !forward.is_empty()).unwrap_or(usual));
        }

        // Tools round each stamp, so 20 with an occasional 19 is one rate, a little above 12 a second.
        let span = ticks.last().copied().unwrap_or(0);
        let periods: u64 =
            ticks.windows(2).map(|pair| ((pair[1] - pair[0] + usual / 2) / usual).max(1)).sum();
        let mean = (span * PRECISION + periods / 2).checked_div(periods).unwrap_or(usual * PRECISION);
        let even = Self::place(&ticks, mean.max(PRECISION));
        let exact = || {
            let common = forward.iter().copied().fold(0, greatest_common_divisor);
            Self::place(&ticks, common.max(FIELD) * PRECISION)
        };
        Self { jumps, ..if even.rounding <= TOLERANCE { even } else { exact() } }
    }

    fn place(ticks: &[u64], period: u64) -> Self {
        let (mut free, mut rounding) = (0, 0);
        let slots = ticks.iter().map(|tick| {
            let slot = ((tick * PRECISION + period / 2) / period).max(free);
            rounding = (slot * period).abs_diff(tick * PRECISION).max(rounding);
            free = slot + 1;
            slot
        });
        let slots = slots.collect();
        Self { period, slots, rounding: rounding as f64 / PRECISION as f64, jumps: Vec::new() }
    }

    /// The length of a slot in ticks.
    pub fn period(&self) -> f64 {
        self.period as f64 / PRECISION as f64
    }

    /// The ticks from the first frame to the end of the last.
    pub fn ticks(&self) -> f64 {
        self.slots.last().map_or(0.0, |&last| (last + 1) as f64 * self.period())
    }

    pub fn rate(&self) -> FrameRate {
        let (frames, seconds) = (u64::from(TICKS) * PRECISION, u64::from(SECONDS) * self.period);
        // Only slots of more than half a minute need the second divisor, which is not exact.
        let divisor = greatest_common_divisor(frames, seconds).max(seconds.div_ceil(i32::MAX as u64));
        FrameRate { frames: (frames / divisor) as u32, seconds: (seconds / divisor) as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_stamps_give_the_true_clock_rate() {
        let timing = Timing::of(&[16, 32, 48, 64]);
        assert_eq!(timing.rate(), FrameRate { frames: 11_025, seconds: 46 * 16 });
        assert_eq!((timing.slots, timing.rounding), (vec![0, 1, 2, 3], 0.0));
    }

    #[test]
    fn rounded_stamps_give_the_rate_that_they_were_made_from() {
        let stamps: Vec<_> =
            (0..500).map(|frame| (f64::from(frame) * TICKS_A_SECOND / 12.0) as u32).collect();
        let timing = Timing::of(&stamps);
        assert!((timing.rate().per_second() - 12.0).abs() < 0.002);
        assert!(timing.slots.into_iter().eq(0..500));
    }

    #[test]
    fn a_held_frame_and_a_change_of_rate_keep_their_times() {
        assert_eq!(Timing::of(&[0, 16, 32, 96, 112]).slots, [0, 1, 2, 6, 7]);
        let mixed = Timing::of(&[0, 16, 32, 48, 72, 96, 120]);
        assert_eq!((mixed.period(), mixed.slots), (8.0, vec![0, 2, 4, 6, 9, 12, 15]));
    }

    #[test]
    fn jumps_and_missing_stamps_take_the_usual_step() {
        let timing = Timing::of(&[0, 8, 16, u32::MAX, 32, 40]);
        assert_eq!((timing.slots, timing.jumps), (vec![0, 1, 2, 3, 4, 5], vec![3, 4]));
        assert_eq!(Timing::of(&[0, 0, 0]).ticks(), 48.0);
        assert_eq!((Timing::of(&[5]).ticks(), Timing::of(&[]).ticks()), (16.0, 0.0));
    }
}
