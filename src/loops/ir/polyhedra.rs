//! Translates between index expressions and isl's objects.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::expr::{Atom, Condition, Expr, Interval, Monomial, VariableId};
use crate::isl::{
    Aff, AstExpr, AstExprKind, Build, Context, Dim, Id, Map, Operator, PwAff, Result, Set, Space,
    Val,
};

pub struct Polyhedra<'c> {
    pub context: &'c Context,
    /// What each of isl's parameters stands for: one of ours, or a product of invariant atoms.
    meanings: RefCell<BTreeMap<String, Expr>>,
}

impl<'c> Polyhedra<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self { context, meanings: RefCell::default() }
    }

    /// Everything that has become a parameter in isl so far.
    pub fn parameters(&self) -> Vec<Expr> {
        self.meanings.borrow().values().cloned().collect()
    }

    /// Those that a set's constraints mention.
    pub fn parameters_of(&self, set: &Set<'c>) -> Result<Vec<Expr>> {
        let mut found = Vec::new();
        for position in 0..set.count(Dim::Parameter)? {
            if set.involves(Dim::Parameter, position, 1)? {
                found.push(self.read_name(&set.parameter_name(position)?));
            }
        }
        Ok(found)
    }

    pub fn number(&self, value: i128) -> Val<'c> {
        Val::integer(self.context, value)
    }

    pub fn space(&self, dims: usize) -> Space<'c> {
        Space::of(self.context, dims)
    }

    /// An affine expression as a function of `dims` counters.
    pub fn function(&self, expr: &Expr, dims: usize) -> PwAff<'c> {
        let constant = |value| Aff::constant(self.space(dims), self.number(value)).piecewise();
        let term = |(monomial, coefficient): (&Monomial, i128)| match &monomial[..] {
            [] => constant(coefficient),
            _ => self.monomial(monomial, dims).scale(self.number(coefficient)),
        };
        expr.terms().map(term).reduce(PwAff::add).unwrap_or_else(|| constant(0))
    }

    fn monomial(&self, monomial: &Monomial, dims: usize) -> PwAff<'c> {
        let of = |expr| self.function(expr, dims);
        match &monomial[..] {
            [Atom::Counter(depth)] => Aff::dimension(self.space(dims), *depth).piecewise(),
            [Atom::Floor(a, divisor)] => of(a).scale_down(self.number((*divisor).into())).floor(),
            [Atom::Min(a, b)] => of(a).min(of(b)),
            [Atom::Max(a, b)] => of(a).max(of(b)),
            [Atom::Select(test, a, b)] => self.set(test, dims).indicator().choose(of(a), of(b)),
            product => {
                assert!(product.iter().all(Atom::is_invariant), "the expression is affine");
                let meaning = Expr::term(monomial.clone(), 1);
                let name = meaning.to_string();
                let id = Id::new(self.context, &name);
                self.meanings.borrow_mut().insert(name, meaning);
                Aff::parameter(self.space(dims).with_parameter(id.clone()), id).piecewise()
            }
        }
    }

    /// The points of `dims` counters that satisfy an affine condition.
    pub fn set(&self, condition: &Condition, dims: usize) -> Set<'c> {
        let of = |part| self.set(part, dims);
        match condition {
            Condition::NonNegative(value) => self.function(value, dims).where_non_negative(),
            Condition::Zero(value) => self.function(value, dims).where_zero(),
            Condition::All(parts) => {
                parts.iter().map(of).fold(self.space(dims).universe(), Set::intersect)
            }
            Condition::Any(parts) => {
                parts.iter().map(of).fold(self.space(dims).empty(), Set::union)
            }
        }
    }

    /// The map from each point of a domain with `dims` counters to a tuple of expressions.
    pub fn map(&self, domain: &Set<'c>, dims: usize, outputs: &[Expr]) -> Map<'c> {
        let outputs = outputs.iter().map(|output| self.function(output, dims).into_map());
        outputs
            .fold(self.space(dims).universe().into_map(), Map::append)
            .intersect_domain(domain.clone())
    }

    /// The values that an affine expression takes on a domain, as a set of one dimension.
    pub fn values(&self, expr: &Expr, domain: &Set<'c>) -> Result<Set<'c>> {
        Ok(domain.clone().apply(self.function(expr, domain.count(Dim::Out)?).into_map()))
    }

    /// Whether a domain has a point.
    pub fn is_inhabited(&self, domain: &Set<'c>) -> Result<Condition> {
        let parameters = domain.clone().parameters();
        let anywhere = parameters.space().universe();
        self.condition(parameters, anywhere)
    }

    /// The range on a domain that has a point. It is exact for an affine expression.
    pub fn range(&self, expr: &Expr, domain: &Set<'c>) -> Result<Interval> {
        Interval::of_parts(expr, |affine| {
            let values = self.values(affine, domain)?.coalesce();
            let read = |end| self.expression(end, values.clone().parameters());
            Ok(Interval {
                first: read(values.clone().minimum(0))?,
                last: read(values.clone().maximum(0))?,
            })
        })
    }

    /// The points of a bounded set, given the value of each of the SCoP's parameters.
    pub fn points(&self, set: &Set<'c>, parameters: &[i128]) -> Result<Vec<Vec<i128>>> {
        let mut set = set.clone();
        for position in 0..set.count(Dim::Parameter)? {
            let value_of =
                |atom: &Atom| if let Atom::Parameter(id) = atom { parameters[id.0] } else { 0 };
            let value = self.read_name(&set.parameter_name(position)?).evaluate(&value_of);
            set = set.fix(Dim::Parameter, position, self.number(value));
        }
        let count = set.count(Dim::Parameter)?;
        set.project_out(Dim::Parameter, 0, count).points()
    }

    /// A set of parameter values with foreign names, as a condition. Unknown names are projected out.
    pub fn import(
        &self,
        mut set: Set<'c>,
        meaning_of: impl Fn(&str) -> Option<Expr>,
    ) -> Result<Condition> {
        let mut meanings = BTreeMap::new();
        for position in (0..set.count(Dim::Parameter)?).rev() {
            let name = set.parameter_name(position)?;
            match meaning_of(&name) {
                Some(meaning) => drop(meanings.insert(name, meaning)),
                None => set = set.project_out(Dim::Parameter, position, 1),
            }
        }
        Self { context: self.context, meanings: meanings.into() }.is_inhabited(&set)
    }

    /// A function of the parameters as an expression that is right for those in `within`.
    pub fn expression(&self, function: PwAff<'c>, within: Set<'c>) -> Result<Expr> {
        self.read_value(&Build::within(within).value(function.coalesce()))
    }

    /// A set of parameter values as a condition that is right for those in `within`.
    pub fn condition(&self, parameters: Set<'c>, within: Set<'c>) -> Result<Condition> {
        let simplified = parameters.gist(within.clone()).coalesce();
        self.read_condition(&Build::within(within).condition(simplified))
    }

    /// The expressions over counters that are non-negative exactly in a set, if there are such.
    pub fn inequalities(&self, set: &Set<'c>) -> Result<Option<Vec<Expr>>> {
        let read =
            |functions: Vec<Aff<'c>>| functions.iter().map(|f| self.read_linear(f)).collect();
        set.inequalities()?.map(read).transpose()
    }

    fn read_linear(&self, function: &Aff<'c>) -> Result<Expr> {
        let coefficient = |kind, at| function.coefficient(kind, at).to_integer().map(i128::from);
        let mut sum = Expr::from(i128::from(function.constant_term().to_integer()?));
        for position in 0..function.count(Dim::Parameter)? {
            let parameter = self.read_name(&function.parameter_name(position)?);
            sum = sum + parameter * coefficient(Dim::Parameter, position)?;
        }
        for depth in 0..function.count(Dim::In)? {
            sum = sum + Expr::counter(depth) * coefficient(Dim::In, depth)?;
        }
        Ok(sum)
    }

    fn read_name(&self, name: &str) -> Expr {
        let parameter = self.meanings.borrow().get(name).cloned();
        parameter
            .unwrap_or_else(|| VariableId::named(name).expect("isl numbers its counters").into())
    }

    pub fn read_value(&self, expr: &AstExpr<'c>) -> Result<Expr> {
        let (operator, operands) = match expr.kind()? {
            AstExprKind::Integer(value) => return Ok(i128::from(value).into()),
            AstExprKind::Name(name) => return Ok(self.read_name(&name)),
            AstExprKind::Operation(operator, operands) => (operator, operands),
        };
        let value = |index: usize| self.read_value(&operands[index]);
        let fold = |join: fn(Expr, Expr) -> Expr| {
            (1..operands.len()).try_fold(value(0)?, |left, index| Ok(join(left, value(index)?)))
        };
        let divisor = || Ok(value(1)?.as_constant().expect("isl divides by constants") as i64);
        Ok(match operator {
            Operator::Negate => -value(0)?,
            Operator::Add => value(0)? + value(1)?,
            Operator::Sub => value(0)? - value(1)?,
            Operator::Mul => value(0)? * value(1)?,
            Operator::Min => fold(Expr::lesser)?,
            Operator::Max => fold(Expr::greater)?,
            Operator::Floor => value(0)?.floor(divisor()?),
            Operator::Remainder => value(0)?.modulo(divisor()?),
            Operator::Select => self.read_condition(&operands[0])?.select(value(1)?, value(2)?),
            _ => self.read_condition(expr)?.select(1.into(), 0.into()),
        })
    }

    pub fn read_condition(&self, expr: &AstExpr<'c>) -> Result<Condition> {
        let non_zero = || Ok(self.read_value(expr)?.equals(0).negated());
        let AstExprKind::Operation(operator, operands) = expr.kind()? else { return non_zero() };
        let value = |index: usize| self.read_value(&operands[index]);
        let parts =
            || operands.iter().map(|part| self.read_condition(part)).collect::<Result<Vec<_>>>();
        Ok(match operator {
            Operator::And => Condition::all(parts()?),
            Operator::Or => Condition::any(parts()?),
            Operator::Equal => value(0)?.equals(value(1)?),
            Operator::AtMost => value(0)?.at_most(value(1)?),
            Operator::Less => value(0)?.below(value(1)?),
            Operator::AtLeast => value(0)?.at_least(value(1)?),
            Operator::Greater => value(1)?.below(value(0)?),
            _ => non_zero()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::loops::ir::expr::tests::parameter;

    #[test]
    fn a_product_of_parameters_survives_a_trip_through_isl() {
        let context = Context::with_quota(100_000);
        let polyhedra = Polyhedra::new(&context);
        let (i, cells) = (Expr::counter(0), parameter(0) * parameter(1));
        let bounds = Condition::all([i.clone().at_least(0), i.clone().below(cells.clone())]);
        let domain = polyhedra.set(&bounds, 1);
        let last = polyhedra.values(&(i * 2), &domain).unwrap().maximum(0);
        assert_eq!(polyhedra.expression(last, domain.parameters()), Ok(cells * 2 - 2));
    }
}
