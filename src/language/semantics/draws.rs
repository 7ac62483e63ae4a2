//! Enumerates every sequence of random draws that one action can make. Each sequence is called a run.
//!
//! The runs form a tree, with a branch for each combination that a `chance` step may draw. An action is simply run
//! again from its beginning for each leaf. [`Draws`] remembers the draws of the last run, and between runs it advances
//! the last of them to its next combination, as an odometer does. A run lists the combinations of a draw only if the
//! previous run did not share that draw.

/// The combinations of one `chance` step, and the one that is drawn. `T` is the value of one name.
pub(crate) struct Draw<T> {
    /// The values of each combination, one combination after another.
    pub values: Vec<T>,
    /// The weight of each combination in billionths. These are whole numbers, so floats add them up exactly.
    pub weights: Vec<f64>,
    total: f64,
    /// The index of the combination drawn. It is `None` before the first draw, and past the end if all weights are 0.
    drawn: Option<usize>,
}

impl<T> Draw<T> {
    /// Returns the first index from `from` on whose weight is not 0, or the length if there is none.
    fn next_possible(&self, from: usize) -> usize {
        from + self.weights[from..].iter().take_while(|&&weight| weight == 0.0).count()
    }
}

pub(crate) struct Draws<T> {
    /// A stack of draws. Only the first `listed` belong to the present run, and the others are kept to reuse their
    /// memory.
    draws: Vec<Draw<T>>,
    listed: usize,
    /// The number of draws that the present run has made.
    made: usize,
    probability: f64,
}

impl<T> Default for Draws<T> {
    fn default() -> Self {
        Self { draws: Vec::new(), listed: 0, made: 0, probability: 1.0 }
    }
}

impl<T> Draws<T> {
    /// Begins the first run of an action.
    pub fn restart(&mut self) {
        (self.listed, self.made, self.probability) = (0, 0, 1.0);
    }

    /// Begins a `chance` step. If this returns true, the caller must list its combinations in [`Draws::current`].
    pub fn begin_draw(&mut self) -> bool {
        if self.made < self.listed {
            return false;
        }
        self.listed += 1;
        if self.draws.len() < self.listed {
            self.draws.push(Draw { values: Vec::new(), weights: Vec::new(), total: 0.0, drawn: None });
        }
        let draw = self.current();
        draw.values.clear();
        draw.weights.clear();
        draw.drawn = None;
        true
    }

    pub fn current(&mut self) -> &mut Draw<T> {
        &mut self.draws[self.made]
    }

    /// Ends the step, and returns the values that this run draws. Returns `None` if no combination has any weight.
    pub fn draw(&mut self) -> Option<&[T]> {
        let draw = &mut self.draws[self.made];
        self.made += 1;
        if draw.drawn.is_none() {
            draw.total = draw.weights.iter().sum();
            draw.drawn = Some(draw.next_possible(0));
        }
        let drawn = draw.drawn?;
        self.probability *= draw.weights.get(drawn)? / draw.total;
        let names = draw.values.len() / draw.weights.len();
        Some(&draw.values[drawn * names..][..names])
    }

    /// Returns the probability of the present run. It never underflows to 0, however unlikely the run is.
    pub fn probability(&self) -> f64 {
        self.probability.max(f64::MIN_POSITIVE)
    }

    /// Begins the next run. Returns false if there is none.
    pub fn next_run(&mut self) -> bool {
        (self.made, self.probability) = (0, 1.0);
        while let Some(draw) = self.draws[..self.listed].last_mut() {
            let after = draw.drawn.map_or(0, |drawn| drawn + 1).min(draw.weights.len());
            let next = draw.next_possible(after);
            if next < draw.weights.len() {
                draw.drawn = Some(next);
                return true;
            }
            self.listed -= 1;
        }
        false
    }

    /// Estimates the memory of the listed draws, doubled to allow for the vectors' spare capacity.
    pub fn bytes(&self) -> usize {
        let of_one =
            |draw: &Draw<T>| size_of_val(draw) + size_of_val(&draw.values[..]) + size_of_val(&draw.weights[..]);
        2 * self.draws[..self.listed].iter().map(of_one).sum::<usize>()
    }
}
