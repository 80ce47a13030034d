//! Applies a case's edits to a JSON tree.

use plan_conformance_json::Json;

use crate::Bindings;
use crate::format::{Patch, PatchOp};
use crate::limits::Size;

pub(crate) fn apply_all(
    root: &mut Json,
    patches: &[Patch],
    bindings: &Bindings<'_>,
) -> Result<(), String> {
    let (start, mut growth) = (Size::of(root), Growth::default());
    patches.iter().enumerate().try_for_each(|(index, patch)| {
        // An edit may have to search, shift or measure the whole tree.
        (bindings.work.spend(start.with(growth.0, 0).work()))
            .and_then(|()| apply(root, patch, bindings, &mut growth))
            .map_err(|cause| format!("edit {index}, at {:?}: {cause}", patch.path))
    })
}

/// All that the edits have added to a tree.
#[derive(Default)]
struct Growth(Size);

impl Growth {
    fn add(&mut self, size: Size, path: &str) -> Result<(), String> {
        self.0 = self.0.with(size, path.matches('/').count());
        self.0.check()
    }

    fn admit(&mut self, value: Json, path: &str) -> Result<Json, String> {
        self.add(Size::of(&value), path).map(|()| value)
    }
}

fn apply(
    root: &mut Json,
    patch: &Patch,
    bindings: &Bindings<'_>,
    growth: &mut Growth,
) -> Result<(), String> {
    let path = &bindings.expand_text(&patch.path)?;
    // A new key comes from the path.
    growth.add(
        Size {
            bytes: path.len(),
            ..Size::default()
        },
        path,
    )?;
    let from = || needed(patch.from.as_deref(), "from");
    match patch.op {
        PatchOp::Add => add(root, path, growth.admit(value(patch, bindings)?, path)?)?,
        PatchOp::Replace => *find(root, path)? = growth.admit(value(patch, bindings)?, path)?,
        PatchOp::Remove => drop(remove(root, path)?),
        PatchOp::Move => {
            let moved = remove(root, from()?)?;
            let depth = Size::of(&moved).depth;
            growth.add(
                Size {
                    depth,
                    ..Size::default()
                },
                path,
            )?;
            add(root, path, moved)?;
        }
        PatchOp::Copy => {
            let original = find(root, from()?)?;
            growth.add(Size::of(original), path)?;
            let copy = original.clone();
            add(root, path, copy)?;
        }
        PatchOp::Repeat => repeat(root, path, patch, bindings, growth)?,
        PatchOp::Pad => pad(root, path, patch, growth)?,
        PatchOp::Positional => {
            let node = find(root, path)?;
            let Json::Object(members) = node else {
                return Err("not an object".into());
            };
            *node = Json::Array(members.drain(..).map(|(_, value)| value).collect());
        }
        PatchOp::Reverse => match find(root, path)? {
            Json::Object(members) => members.reverse(),
            Json::Array(items) => items.reverse(),
            Json::Raw(_) | Json::String(_) => return Err("neither an object nor an array".into()),
        },
    }
    Ok(())
}

fn needed<T>(field: Option<T>, name: &str) -> Result<T, String> {
    field.ok_or_else(|| format!("this edit needs `{name}`"))
}

fn value(patch: &Patch, bindings: &Bindings<'_>) -> Result<Json, String> {
    match (&patch.value, &patch.raw) {
        (Some(value), None) => Json::parse(&bindings.expand_json(value.get())?),
        (None, Some(raw)) => Ok(Json::Raw(bindings.expand_text(raw)?)),
        _ => Err("this edit needs either `value` or `raw`".into()),
    }
}

fn repeat(
    root: &mut Json,
    path: &str,
    patch: &Patch,
    bindings: &Bindings<'_>,
    growth: &mut Growth,
) -> Result<(), String> {
    let count = needed(patch.count, "count")?;
    Size {
        values: count,
        ..Size::default()
    }
    .check()?;
    let Json::Array(items) = find(root, path)? else {
        return Err("not an array".into());
    };
    items.truncate(count);
    let mut bindings = bindings.clone();
    for position in items.len() + 1..=count {
        let item = if patch.value.is_some() || patch.raw.is_some() {
            bindings.set("n", position.to_string().into_bytes());
            value(patch, &bindings)?
        } else {
            let mut copy = items.last().ok_or("no item to repeat")?.clone();
            if let Some(step) = copy.child_mut("step") {
                *step = Json::Raw(position.to_string());
            }
            copy
        };
        items.push(growth.admit(item, path)?);
    }
    Ok(())
}

fn pad(root: &mut Json, path: &str, patch: &Patch, growth: &mut Growth) -> Result<(), String> {
    let size = needed(patch.size, "size")?;
    let unit = patch.with.as_deref().unwrap_or("a");
    let present = find(root, patch.measure.as_deref().unwrap_or(""))?
        .compact()
        .len();
    let missing = size
        .checked_sub(present)
        .filter(|it| it.checked_rem(unit.len()) == Some(0));
    let missing =
        missing.ok_or_else(|| format!("{unit:?} cannot pad {present} bytes to exactly {size}"))?;
    growth.add(
        Size {
            bytes: missing,
            ..Size::default()
        },
        path,
    )?;
    match find(root, path)? {
        Json::Raw(text) if text.ends_with('"') => {
            text.insert_str(text.len() - 1, &unit.repeat(missing / unit.len()));
            Ok(())
        }
        _ => Err("not a string".into()),
    }
}

fn add(root: &mut Json, path: &str, value: Json) -> Result<(), String> {
    let (parent, token) = parent_of(root, path)?;
    match parent {
        Json::Object(members) if members.iter().any(|it| it.0 == token) => {
            return Err("the key exists; use `replace`".into());
        }
        Json::Object(members) => members.push((token, value)),
        Json::Array(items) if token == "-" => items.push(value),
        Json::Array(items) => {
            let index = token.parse().ok().filter(|&it| it <= items.len());
            items.insert(index.ok_or("no such position")?, value);
        }
        Json::Raw(_) | Json::String(_) => {
            return Err("the parent is neither an object nor an array".into());
        }
    }
    Ok(())
}

fn remove(root: &mut Json, path: &str) -> Result<Json, String> {
    let (parent, token) = parent_of(root, path)?;
    let removed = match parent {
        Json::Object(members) => {
            let index = members.iter().position(|it| it.0 == token);
            index.map(|index| members.remove(index).1)
        }
        Json::Array(items) => {
            let index = token.parse().ok().filter(|&it| it < items.len());
            index.map(|index| items.remove(index))
        }
        Json::Raw(_) | Json::String(_) => None,
    };
    removed.ok_or_else(|| format!("nothing is at {path:?}"))
}

fn parent_of<'a>(root: &'a mut Json, path: &str) -> Result<(&'a mut Json, String), String> {
    let (parent, token) = path.rsplit_once('/').ok_or("a path starts with `/`")?;
    Ok((find(root, parent)?, unescape(token)))
}

fn find<'a>(root: &'a mut Json, path: &str) -> Result<&'a mut Json, String> {
    if !path.is_empty() && !path.starts_with('/') {
        return Err("a path is empty, or starts with `/`".into());
    }
    let mut tokens = path.split('/').skip(1);
    tokens
        .try_fold(root, |node, token| node.child_mut(&unescape(token)))
        .ok_or_else(|| format!("nothing is at {path:?}"))
}

/// RFC 6901, section 4.
fn unescape(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}
