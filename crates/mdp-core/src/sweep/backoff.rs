//! A shortcut that keeps failing is tried ever more rarely.

#[derive(Default)]
pub(super) struct Backoff {
    /// How many chances the last failure made it pass up.
    pause: usize,
    left: usize,
}

impl Backoff {
    /// Whether to take this chance to try.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.left == 0;
        self.left = self.left.saturating_sub(1);
        is_due
    }

    pub fn record(&mut self, has_worked: bool) {
        self.pause = if has_worked { 0 } else { 2 * self.pause + 1 };
        self.left = self.pause;
    }
}
