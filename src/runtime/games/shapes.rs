//! Values as the prover takes and gives them.

use crate::base::error::Result;
use crate::base::limits;
use crate::ir::types::{Type, TypeKind};
use crate::proof::Shape;
use crate::runtime::{Grid, List, Map, Set, Value, ValueRef, display, operators};

const LONGEST_LIST: usize = 1 << 16;
const ITEM_WORK: u64 = 40;

/// `None` if it holds a Game, or is long.
pub fn shape_of(value: ValueRef) -> Result<Option<Shape>> {
    limits::spend(ITEM_WORK)?;
    let ty = value.ty();
    Ok(match (ty.kind(), ty.item()) {
        (TypeKind::Int | TypeKind::Char, _) => Some(Shape::Int(value.scalar())),
        (TypeKind::Bool, _) => Some(Shape::Bool(value.scalar() != 0)),
        (TypeKind::Tuple(_), _) => {
            value.fields().map(shape_of).collect::<Result<Option<_>>>()?.map(Shape::Tuple)
        }
        (TypeKind::List(_), _) if value.get::<List>().len() > LONGEST_LIST => None,
        (TypeKind::List(_), _) => {
            value.get::<List>().iter().map(shape_of).collect::<Result<Option<_>>>()?.map(Shape::List)
        }
        (_, Some(item)) => shape_of(Value::new(operators::items_of(value, item)?, Type::list(item)).view())?,
        _ => None,
    })
}

/// `None` if something in it is open.
pub fn value_of(shape: &Shape, ty: Type) -> Result<Option<Value>> {
    let (items, item) = match (shape, ty.item()) {
        (&Shape::Int(n), _) => return Ok(Some(Value::new(n, ty))),
        (&Shape::Bool(truth), _) => return Ok(Some(Value::new(i64::from(truth), ty))),
        (Shape::Tuple(fields), _) => {
            let fields = fields.iter().zip(ty.fields()).map(|(field, &ty)| value_of(field, ty));
            return fields
                .collect::<Result<Option<Vec<_>>>>()?
                .map(|fields| Value::tuple(ty, fields))
                .transpose();
        }
        (Shape::List(items), Some(item)) => (items, item),
        _ => return Ok(None),
    };
    let Some(items) = items.iter().map(|shape| value_of(shape, item)).collect::<Result<Option<Vec<_>>>>()?
    else {
        return Ok(None);
    };
    let mut views = items.iter().map(Value::view);
    Ok(Some(match ty.kind() {
        TypeKind::Set => {
            let mut set = Set::EMPTY;
            views.try_for_each(|member| set.insert(member.scalar()))?;
            Value::new(set, ty)
        }
        TypeKind::Grid => Value::new(Grid::of_cells(views.map(ValueRef::pair))?, ty),
        TypeKind::Map(..) => {
            let entry = |pair: ValueRef| pair.fields().map(ValueRef::to_value).collect::<Vec<_>>();
            Map::of(ty, views.map(entry).map(|entry| Ok((entry[0].clone(), entry[1].clone()))))?
        }
        _ => Value::new(List::of_refs(item, views)?, ty),
    }))
}

/// As a script writes it, with what `open` gives in each open place.
pub fn written(shape: &Shape, ty: Type, open: &mut dyn FnMut() -> String) -> String {
    if let Ok(Some(value)) = limits::unmetered(|| value_of(shape, ty)) {
        return display::brief(value.view());
    }
    match (shape, ty.item()) {
        (Shape::Tuple(fields), _) => {
            let fields: Vec<String> =
                fields.iter().zip(ty.fields()).map(|(field, &ty)| written(field, ty, open)).collect();
            format!("({})", fields.join(", "))
        }
        (Shape::List(items), Some(item)) => {
            format!(
                "[{}]",
                items.iter().map(|shape| written(shape, item, open)).collect::<Vec<_>>().join(", ")
            )
        }
        _ => open(),
    }
}
