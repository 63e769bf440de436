use super::*;
use crate::analysis::Interval;
use crate::engine::game::Axis;

/// For positions that are this many counts.
fn of_counts(count: usize) -> Memo {
    let axis = Axis { range: Interval::new(0, i64::MAX), is_set: false };
    Memo { axes: vec![axis; count], ..Memo::default() }
}

/// Fills a memo with what `fact` says of random keys, and checks that a copy knows just as much.
fn assert_copied(mut memo: Memo, mut key: impl FnMut(&mut fastrand::Rng) -> Vec<u64>, values: u64) {
    let mut rng = fastrand::Rng::with_seed(9);
    let keys: Vec<_> = (0..40_000).map(|_| key(&mut rng)).collect();
    for key in &keys[..30_000] {
        let value = crate::engine::store::memo::hash(key.iter().copied()) % values;
        let is_partial = value > 0 && rng.u8(..10) == 0;
        let fact = if is_partial { Knowledge::default().excluding(0) } else { Knowledge::exactly(value) };
        memo.set(key, fact).unwrap();
    }
    let mut copy = Memo { store: Store::new(true), ..of_counts(memo.axes.len()) };
    memo.save_all(&mut |block| copy.load(block)).unwrap();
    keys.iter().for_each(|key| assert_eq!(copy.get(key), memo.get(key), "{key:?}"));
}

#[test]
fn hashed_positions_are_copied() {
    let key = |rng: &mut fastrand::Rng| (0..rng.usize(..6)).map(|_| rng.u64(..) >> rng.u32(..64)).collect();
    assert_copied(Memo::default(), key, 70_000);
}

#[test]
fn ranked_positions_are_copied() {
    for ascending in [false, true] {
        let key = |rng: &mut fastrand::Rng| {
            let mut bytes: Vec<u8> = (0..rng.usize(..11)).map(|_| rng.u8(1..9)).collect();
            bytes.sort_by_key(|&byte| if ascending { byte } else { !byte });
            bytes.resize((bytes.len() + 1).next_multiple_of(8), 0);
            bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
        };
        assert_copied(Memo { store: Store::new(true), ..Memo::default() }, key, 20);
    }
}

#[test]
fn boxes_are_copied() {
    for (goal, values) in [(Goal::Outcome, 3), (Goal::Value, 20), (Goal::Value, 70_000)] {
        let mut memo = of_counts(3);
        assert!(memo.cover(goal, &[&[30, 20, 40]], u64::MAX).unwrap());
        assert_copied(memo, |rng| vec![rng.u64(..33), rng.u64(..22), rng.u64(..43)], values);
    }
}

/// Saves the news of `memo` into `copy`, and gives how many bytes that took.
fn pass_news(memo: &mut Memo, copy: &mut Memo) -> usize {
    let mut bytes = 0;
    let mut load = |block: &[u8]| {
        bytes += block.len();
        copy.load(block)
    };
    memo.save_news(0, &mut load).unwrap();
    bytes
}

fn with_journal() -> Memo {
    let mut memo = of_counts(2);
    memo.keep_journal(true);
    memo
}

#[test]
fn a_save_holds_only_what_is_new() {
    // Hashed; long rows; short rows; and a table that has to grow.
    for (corner, columns) in
        [(None, 500), (Some([399, 499]), 500), (Some([99_999, 1]), 2), (Some([397, 499]), 500)]
    {
        let (mut memo, mut copy) = (with_journal(), with_journal());
        let set = |memo: &mut Memo, numbers: std::ops::Range<u64>| {
            numbers.for_each(|n| memo.set(&[n / columns, n % columns], Knowledge::exactly(n % 300)).unwrap())
        };
        corner.inspect(|corner| assert!(memo.cover(Goal::Value, &[corner], u64::MAX).unwrap()));
        set(&mut memo, 0..199_000);
        let first = pass_news(&mut memo, &mut copy);
        assert_eq!(pass_news(&mut memo, &mut copy), 0);
        corner.inspect(|_| assert!(memo.cover(Goal::Value, &[&[399, columns - 1]], u64::MAX).unwrap()));
        set(&mut memo, 199_000..200_000);
        assert!(20 * pass_news(&mut memo, &mut copy) < first, "{corner:?}");
        (0..200_000).for_each(|n| assert_eq!(copy.get(&[n / columns, n % columns]).value(), Some(n % 300)));
        // What has been loaded is no news.
        assert!(pass_news(&mut copy, &mut Memo::default()) < 50, "{corner:?}");
    }
}

#[test]
fn what_other_threads_find_is_news() {
    let (mut memo, mut copy) = (with_journal(), Memo::default());
    let shared = memo.share();
    std::thread::scope(|scope| {
        for (half, shared) in [shared.clone(), shared].into_iter().enumerate() {
            scope.spawn(move || {
                let mut helper = Memo::default();
                helper.join(shared);
                (half as u64..50_001)
                    .step_by(2)
                    .for_each(|n| helper.set(&[n], Knowledge::exactly(n % 9)).unwrap());
                helper.leave();
            });
        }
    });
    memo.leave();
    pass_news(&mut memo, &mut copy);
    (0..50_001).for_each(|n| assert_eq!(copy.get(&[n]).value(), Some(n % 9)));
}

#[test]
fn a_run_may_go_in_any_direction() {
    let (mut memo, mut block) = (Memo::default(), Vec::new());
    put(&mut block, RUNS[0].0);
    let (first, steps) = ([1, 9][..].into(), [2, -3i64 as u64][..].into());
    Run { first, steps, width: 2, cells: &[1, 0, 0, 0, 1, 1] }.put(&mut block);
    memo.load(&block).unwrap();
    assert_eq!([[1, 9], [3, 6], [5, 3]].map(|key| memo.get(&key).value()), [Some(0), None, Some(256)]);
    assert_eq!(memo.len(), 2);
}
