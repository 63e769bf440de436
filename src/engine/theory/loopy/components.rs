//! Strongly connected components, by Tarjan's method with an explicit stack.

use std::ops::Range;

use super::graph::Graph;
use crate::base::error::Result;
use crate::base::limits;

const UNSEEN: u32 = u32::MAX - 1;
const DONE: u32 = u32::MAX;

/// Visits the components of the last vertices of a graph, each after those that it leads to.
pub fn strong_components(
    graph: &Graph,
    vertices: Range<u32>,
    mut visit: impl FnMut(&[u32]) -> Result<()>,
) -> Result<()> {
    let first = vertices.start;
    // For an open vertex, the lowest place in `open` that it is known to reach.
    let mut low = vec![UNSEEN; vertices.len()];
    let (mut open, mut path) = (Vec::new(), Vec::new());
    for root in vertices {
        let mut entering = (low[(root - first) as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(vertex) = entering.take() {
                limits::spend(32 + 8 * graph.options(vertex).len() as u64)?;
                low[(vertex - first) as usize] = open.len() as u32;
                path.push((vertex, open.len() as u32, graph.options(vertex)));
                open.push(vertex);
            }
            let Some((vertex, place, options)) = path.last_mut() else { break };
            let own = (*vertex - first) as usize;
            while let [option, rest @ ..] = *options {
                match option.checked_sub(first).map_or(DONE, |index| low[index as usize]) {
                    UNSEEN => break,
                    reached => (low[own], *options) = (low[own].min(reached), rest),
                }
            }
            entering = options.first().copied();
            if entering.is_none() {
                if low[own] == *place {
                    visit(&open[*place as usize..])?;
                    open.drain(*place as usize..).for_each(|member| low[(member - first) as usize] = DONE);
                }
                path.pop();
            }
        }
    }
    Ok(())
}
