//! Grids against a model that is a set of cells.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::runtime::List;

type Model = BTreeSet<Cell>;

fn grid_of(model: &Model) -> Grid {
    Grid::of_cells(model.iter().copied()).unwrap()
}

fn model_of(grid: &Grid) -> Model {
    grid.iter().collect()
}

fn models_of(grids: List) -> Vec<Model> {
    grids.iter().map(|grid| model_of(grid.get())).collect()
}

/// Often near the size of a word, away from the corner, or with a stride wider than itself.
fn random(rng: &mut Rng) -> (Grid, Model) {
    let sizes = [
        (2, 2),
        (4, 4),
        (5, 7),
        (7, 8),
        (8, 8),
        (3, 19),
        (57, 1),
        (1, 64),
        (3, 65),
        (11, 12),
        (3, 128),
        (20, 3),
        (9, 70),
    ];
    let (height, width) = sizes[rng.usize(..sizes.len())];
    let (top, left) = if rng.u8(..4) == 0 { (rng.i64(0..9), rng.i64(0..9)) } else { (0, 0) };
    let density = [0.05, 0.5, 0.7, 0.95][rng.usize(..4)];
    let all = (0..height).flat_map(|row| (0..width).map(move |column| (top + row, left + column)));
    let model: Model = all.filter(|_| rng.f64() < density).collect();
    let frame = Grid::full(top + height, left + width + [0, 0, 1, 5][rng.usize(..4)]).unwrap();
    (frame.combine(Operation::And, &grid_of(&model)).unwrap(), model)
}

fn form(grid: &Grid) -> (Option<u64>, Vec<u64>) {
    let normal = grid.normalised().unwrap();
    (normal.0.as_inline(), normal.0.words().to_vec())
}

/// The eight turns and flips, each moved to the corner.
fn images(model: &Model) -> Vec<Model> {
    let mut images = vec![model.clone(), model.iter().map(|&(row, column)| (column, row)).collect()];
    for index in 0..6 {
        images.push(images[index].iter().map(|&(row, column)| (column, -row)).collect());
    }
    let cornered = |image: &Model| {
        let top = image.iter().map(|cell| cell.0).min().unwrap_or(0);
        let left = image.iter().map(|cell| cell.1).min().unwrap_or(0);
        shifted(image, (-top, -left))
    };
    images.iter().map(cornered).collect()
}

fn shifted(model: &Model, (down, right): Cell) -> Model {
    model.iter().map(|&(row, column)| (row + down, column + right)).collect()
}

#[test]
fn algebra_and_order_agree_with_the_model() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..2000 {
        let ((a, x), (b, y)) = (random(&mut rng), random(&mut rng));
        assert_eq!(a.cmp(&b), x.cmp(&y));
        for (operation, model) in Operation::ALL.into_iter().zip([&x & &y, &x | &y, &x ^ &y, &x - &y]) {
            let result = a.combine(operation, &b).unwrap();
            assert!(result.iter().eq(model.iter().copied()));
            assert_eq!((result.len(), result.is_empty()), (model.len(), model.is_empty()));
            assert_eq!(result.height(), model.iter().map(|cell| cell.0 + 1).max().unwrap_or(0));
            assert_eq!(result.width(), model.iter().map(|cell| cell.1 + 1).max().unwrap_or(0));
            assert_eq!(form(&result), form(&grid_of(&model)));
            assert_eq!(result.cmp(&a), model.cmp(&x));
        }
        for cell in (0..50).map(|_| (rng.i64(-1..10), rng.i64(-1..20))) {
            assert_eq!(a.contains(cell), x.contains(&cell));
        }
    }
}

#[test]
fn components_agree_with_a_search_cell_by_cell() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..2000 {
        let (grid, mut rest) = random(&mut rng);
        let mut parts = Vec::new();
        while let Some(first) = rest.pop_first() {
            let (mut part, mut pending) = (Model::new(), vec![first]);
            while let Some((row, column)) = pending.pop() {
                part.insert((row, column));
                let around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)];
                pending.extend(around.into_iter().filter(|cell| rest.remove(cell)));
            }
            parts.push(part);
        }
        assert_eq!(models_of(grid.components().unwrap()), parts);
    }
}

#[test]
fn all_images_have_one_canonical_form_which_is_one_of_them() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..1500 {
        let (grid, model) = random(&mut rng);
        let (canonical, images) = (model_of(&grid.canonical().unwrap()), images(&model));
        assert!(images.contains(&canonical));
        for image in &images {
            let moved = shifted(image, (rng.i64(0..2) * 9, [0, 0, 1, 70][rng.usize(..4)]));
            assert_eq!(model_of(&grid_of(&moved).canonical().unwrap()), canonical);
        }
    }
}

#[test]
fn placements_agree_with_trying_every_image_everywhere() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..1000 {
        let (board, model) = random(&mut rng);
        let reach = [2, 3, 3, 12][rng.usize(..4)];
        let shape: Model = (0..rng.usize(1..5)).map(|_| (rng.i64(0..reach), rng.i64(0..reach))).collect();
        let mut expected = BTreeSet::new();
        for image in images(&shape) {
            let anchor = *image.first().unwrap();
            let copies = model.iter().map(|cell| shifted(&image, (cell.0 - anchor.0, cell.1 - anchor.1)));
            expected.extend(copies.filter(|copy| copy.is_subset(&model)));
        }
        assert_eq!(models_of(board.placements(&grid_of(&shape)).unwrap()), Vec::from_iter(expected));
    }
}

#[test]
fn a_distant_cell_is_small_and_a_vast_board_is_refused() {
    let far = Grid::of_cells([(SIDE_LIMIT - 1, SIDE_LIMIT - 1)].into_iter()).unwrap();
    assert_eq!(model_of(&far.canonical().unwrap()), Model::from([(0, 0)]));
    assert_eq!(models_of(far.components().unwrap()), [model_of(&far)]);
    assert!(Grid::full(SIDE_LIMIT, SIDE_LIMIT).is_err() && Grid::full(i64::MAX, 2).is_err());
    assert!(Grid::full(-1, 2).is_err() && Grid::of_cells([(0, -1)].into_iter()).is_err());
}
