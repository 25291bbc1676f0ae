//! Two jobs in one walk.

use discdig_core::walk::{Job, Step};
use discdig_core::{Audit, Node, Plan, Purpose, Result};

/// Runs two jobs side by side, so that they share one reading of the disc. Each descends as far as it likes.
pub struct Both<'a, A, B>(pub &'a A, pub &'a B);

type Pair<A, B> = (Option<A>, Option<B>);

fn either<A, B>(pair: Pair<A, B>) -> Option<Pair<A, B>> {
    (pair.0.is_some() || pair.1.is_some()).then_some(pair)
}

fn enter<J: Job>(job: &J, node: &Node, state: Option<&J::State>) -> Result<Step<J::State, J::Output>> {
    let step = state.map(|state| node.salvage(job.enter(node, state))).transpose()?.flatten();
    Ok(step.unwrap_or(Step { output: None, descend: None }))
}

fn leave<J: Job>(job: &J, node: &Node, state: Option<&J::State>, swept: &Audit) -> Result<Option<J::Output>> {
    Ok(state.map(|state| node.salvage(job.leave(node, state, swept))).transpose()?.flatten().flatten())
}

impl<A: Job, B: Job> Job for Both<'_, A, B> {
    type State = Pair<A::State, B::State>;
    type Output = Pair<A::Output, B::Output>;

    fn purpose(&self) -> Option<Purpose> {
        self.0.purpose().max(self.1.purpose())
    }

    fn plan(&self, disc: &Node, plan: &mut Plan) {
        self.0.plan(disc, plan);
        self.1.plan(disc, plan);
    }

    fn enter(&self, node: &Node, (a, b): &Self::State) -> Result<Step<Self::State, Self::Output>> {
        let (a, b) = (enter(self.0, node, a.as_ref())?, enter(self.1, node, b.as_ref())?);
        Ok(Step { output: either((a.output, b.output)), descend: either((a.descend, b.descend)) })
    }

    fn leave(&self, node: &Node, (a, b): &Self::State, swept: &Audit) -> Result<Option<Self::Output>> {
        Ok(either((leave(self.0, node, a.as_ref(), swept)?, leave(self.1, node, b.as_ref(), swept)?)))
    }
}
