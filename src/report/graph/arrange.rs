//! Where the boxes and arrows of a drawing go. The `layout` crate puts the boxes in rows, and leaves a gap
//! in a row for each arrow that passes through it.

use layout::adt::dag::NodeHandle;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::{Point, Position};
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::Edge;

/// Arrows may pass through rows this many times in all. The time that the crate takes grows steeply with it.
pub const MOST_GAPS: usize = 1_200;
/// With more gaps and edges than this, the search for fewer crossings takes too long.
const MOST_UNTANGLED: usize = 400;
const LOOP_WIDTH: f64 = 18.0;

pub struct Arrangement {
    pub boxes: Vec<Position>,
    pub routes: Vec<Route>,
}

impl Arrangement {
    /// The top left corner and the size of all that is in it.
    pub fn extent(&self) -> (Point, Point) {
        let corners = self.boxes.iter().flat_map(|place| <[Point; 2]>::from(place.bbox(false)));
        let points: Vec<Point> =
            corners.chain(self.routes.iter().flat_map(|route| &route.points).copied()).collect();
        let least = points.iter().fold(Point::splat(f64::MAX), |a, b| Point::new(a.x.min(b.x), a.y.min(b.y)));
        let most = points.iter().fold(Point::splat(f64::MIN), |a, b| Point::new(a.x.max(b.x), a.y.max(b.y)));
        (least, most.sub(least))
    }
}

pub struct Route {
    pub edge: usize,
    /// Where it starts, then the two control points and the end of each cubic curve.
    pub points: Vec<Point>,
}

/// `None` if it would take more than [`MOST_GAPS`].
pub fn arrange(sizes: &[Point], edges: &[Edge]) -> Option<Arrangement> {
    let mut trial = unplaced(sizes, edges);
    trial.to_valid_dag();
    trial.dag.recompute_node_ranks();
    let row = |node: usize| trial.dag.level(NodeHandle::new(node));
    let needed: usize =
        edges.iter().map(|edge| row(edge.from).abs_diff(row(edge.to)).saturating_sub(1)).sum();
    if needed > MOST_GAPS {
        return None;
    }
    let (mut graph, mut gaps) = (unplaced(sizes, edges), Gaps::default());
    graph.do_it(false, needed + edges.len() > MOST_UNTANGLED, false, &mut gaps);

    let boxes: Vec<Position> = (0..sizes.len()).map(|node| graph.pos(NodeHandle::new(node))).collect();
    let across =
        gaps.0.into_iter().map(|(edge, gaps)| Route { edge, points: route(&boxes, &edges[edge], gaps) });
    let loops = (0..edges.len()).filter(|&edge| edges[edge].from == edges[edge].to);
    let around = loops.map(|edge| Route { edge, points: self_loop(&boxes[edges[edge].from]) });
    Some(Arrangement { routes: across.chain(around).collect(), boxes })
}

/// The graph in the crate's terms, without the moves from a position to itself.
fn unplaced(sizes: &[Point], edges: &[Edge]) -> VisualGraph {
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    graph.dag.set_validate(false);
    let spacing = Point::new(2.0 * LOOP_WIDTH, (40.0 + edges.len() as f64 / 2.0).min(110.0));
    for &size in sizes {
        let mut element =
            Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::TopToBottom, size);
        element.pos = Position::new(Point::zero(), size, Point::zero(), spacing);
        graph.add_node(element);
    }
    for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to) {
        let arrow = Arrow::simple_with_properties("", index.to_string());
        graph.add_edge(arrow, NodeHandle::new(edge.from), NodeHandle::new(edge.to));
    }
    graph
}

/// An arrow is upright within a row and bends only between rows, so it never crosses a box.
fn route(boxes: &[Position], edge: &Edge, mut stops: Vec<Point>) -> Vec<Point> {
    let (from, to) = (&boxes[edge.from], &boxes[edge.to]);
    // A move that closes a cycle runs upwards.
    let down = (to.center().y - from.center().y).signum();
    if down < 0.0 {
        stops.reverse();
    }
    // Arrows meet a box at points spread in the order of their directions, and those that run up keep right.
    let port = |place: &Position, towards: Point| {
        let (offset, width) = (towards.x - place.center().x, place.size(false).x - 24.0);
        place
            .center()
            .add(Point::new(width / 2.0 * offset / (offset.abs() + width) + 4.0 * (1.0 - down), 0.0))
    };
    let start = port(from, *stops.first().unwrap_or(&to.center()));
    let end = port(to, *stops.last().unwrap_or(&from.center()));
    let stops = [&[start], stops.as_slice(), &[end]].concat();
    let reach = |stop: Point| {
        let row = boxes.iter().filter(|place| (place.center().y - stop.y).abs() < 2.0);
        down * row.map(|place| place.size(false).y / 2.0).fold(0.0, f64::max)
    };
    let mut points = vec![Point::new(start.x, start.y + down * from.size(false).y / 2.0)];
    for pair in stops.windows(2) {
        let leave = Point::new(pair[0].x, pair[0].y + reach(pair[0]));
        let head = if pair[1] == end { down * 6.0 } else { 0.0 };
        let enter = Point::new(pair[1].x, pair[1].y - reach(pair[1]) - head);
        let middle = (leave.y + enter.y) / 2.0;
        points.extend([points[points.len() - 1], leave, leave]);
        points.extend([Point::new(leave.x, middle), Point::new(enter.x, middle), enter]);
    }
    let last = points[points.len() - 1];
    points.extend([last, last, Point::new(end.x, end.y - down * to.size(false).y / 2.0)]);
    points
}

fn self_loop(place: &Position) -> Vec<Point> {
    let side = place.center().add(Point::new(place.size(false).x / 2.0, 0.0));
    let outline = [(0.0, -6.0), (1.5 * LOOP_WIDTH, -18.0), (1.5 * LOOP_WIDTH, 18.0), (0.0, 6.0)];
    outline.map(|(x, y)| side.add(Point::new(x, y))).to_vec()
}

/// For each edge, the gaps that it passes through, from the top. The rest of the crate's drawing is ignored.
#[derive(Default)]
struct Gaps(Vec<(usize, Vec<Point>)>);

impl RenderBackend for Gaps {
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        edge: Option<String>,
        _: &str,
    ) {
        let edge = edge.and_then(|edge| edge.parse().ok()).expect("each arrow carries its index");
        self.0.push((edge, path[1..path.len() - 1].iter().map(|&(_control, point)| point).collect()));
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
