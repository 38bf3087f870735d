//! Schedule trees, and the loops and expressions that isl generates from them.

use super::binding::{bind, object};
use super::{Aff, Id, PwAff, Result, Set, Val};

object!(Schedule, isl_schedule_free);
object!(UnionSet, isl_union_set_free);
object!(UnionPwAff, isl_union_pw_aff_free);
object!(MultiUnionPwAff, isl_multi_union_pw_aff_free);
object!(Build, isl_ast_build_free);
object!(AstNode, isl_ast_node_free);
object!(AstNodeList, isl_ast_node_list_free);
object!(AstExpr, isl_ast_expr_free);

impl<'c> UnionSet<'c> {
    bind! { fn new(set: Set<'c>) -> UnionSet<'c> = isl_union_set_from_set; }
}

impl<'c> UnionPwAff<'c> {
    bind! {
        fn new(function: PwAff<'c>) -> UnionPwAff<'c> = isl_union_pw_aff_from_pw_aff;
        fn join(self, other: UnionPwAff<'c>) -> UnionPwAff<'c> = isl_union_pw_aff_union_add;
        fn into_band(self) -> MultiUnionPwAff<'c> = isl_multi_union_pw_aff_from_union_pw_aff;
    }
}

impl<'c> Schedule<'c> {
    bind! {
        fn of_union(domain: UnionSet<'c>) -> Schedule<'c> = isl_schedule_from_domain;
        fn under_band(self, band: MultiUnionPwAff<'c>) -> Schedule<'c> = isl_schedule_insert_partial_schedule;
        pub fn followed_by(self, other: Schedule<'c>) -> Schedule<'c> = isl_schedule_sequence;
    }

    /// The schedule of one named set.
    pub fn leaf(instances: Set<'c>) -> Self {
        Self::of_union(UnionSet::new(instances))
    }

    /// Wraps the schedule in a loop over one dimension of each of its leaves.
    pub fn inside_loop(self, leaves: &[Set<'c>], dim: usize) -> Self {
        let index = |leaf: &Set<'c>| UnionPwAff::new(Aff::dimension(leaf.space(), dim).piecewise());
        let band = leaves.iter().map(index).reduce(UnionPwAff::join);
        self.under_band(band.expect("a loop has a leaf").into_band())
    }
}

impl<'c> Build<'c> {
    bind! {
        /// Generates code that is right for the given parameter values.
        pub fn within(parameters: Set<'c>) -> Build<'c> = isl_ast_build_from_context;
        pub fn loops(&self, schedule: Schedule<'c>) -> AstNode<'c> = isl_ast_build_node_from_schedule;
        pub fn value(&self, function: PwAff<'c>) -> AstExpr<'c> = isl_ast_build_expr_from_pw_aff;
        pub fn condition(&self, parameters: Set<'c>) -> AstExpr<'c> = isl_ast_build_expr_from_set;
    }
}

pub enum AstNodeKind<'c> {
    /// `for (iterator = start; condition; iterator += step)`. The condition is an upper bound.
    For {
        iterator: AstExpr<'c>,
        start: AstExpr<'c>,
        condition: AstExpr<'c>,
        step: AstExpr<'c>,
        body: AstNode<'c>,
    },
    If {
        condition: AstExpr<'c>,
        then: AstNode<'c>,
        otherwise: Option<AstNode<'c>>,
    },
    Block(Vec<AstNode<'c>>),
    /// One instance of a named set.
    Leaf {
        name: String,
        point: Vec<AstExpr<'c>>,
    },
}

impl<'c> AstNodeList<'c> {
    bind! {
        fn len(&self) -> Result<usize> = isl_ast_node_list_size;
        fn get(&self, index: usize) -> AstNode<'c> = isl_ast_node_list_get_at;
    }
}

impl<'c> AstNode<'c> {
    bind! {
        fn tag(&self) -> Result<usize> = isl_ast_node_get_type;
        fn iterator(&self) -> AstExpr<'c> = isl_ast_node_for_get_iterator;
        fn start(&self) -> AstExpr<'c> = isl_ast_node_for_get_init;
        fn bound(&self) -> AstExpr<'c> = isl_ast_node_for_get_cond;
        fn step(&self) -> AstExpr<'c> = isl_ast_node_for_get_inc;
        fn body(&self) -> AstNode<'c> = isl_ast_node_for_get_body;
        fn condition(&self) -> AstExpr<'c> = isl_ast_node_if_get_cond;
        fn then(&self) -> AstNode<'c> = isl_ast_node_if_get_then_node;
        fn has_otherwise(&self) -> Result<bool> = isl_ast_node_if_has_else_node;
        fn otherwise(&self) -> AstNode<'c> = isl_ast_node_if_get_else_node;
        fn children(&self) -> AstNodeList<'c> = isl_ast_node_block_get_children;
        fn call(&self) -> AstExpr<'c> = isl_ast_node_user_get_expr;
    }

    pub fn kind(&self) -> Result<AstNodeKind<'c>> {
        Ok(match self.tag()? {
            1 => AstNodeKind::For {
                iterator: self.iterator(),
                start: self.start(),
                condition: self.bound(),
                step: self.step(),
                body: self.body(),
            },
            2 => AstNodeKind::If {
                condition: self.condition(),
                then: self.then(),
                otherwise: self.has_otherwise()?.then(|| self.otherwise()),
            },
            3 => {
                let children = self.children();
                AstNodeKind::Block((0..children.len()?).map(|index| children.get(index)).collect())
            }
            5 => {
                let mut point = self.call().arguments()?;
                AstNodeKind::Leaf { name: point.remove(0).id().name()?, point }
            }
            tag => unreachable!("no schedule has marks, but isl gave a node of type {tag}"),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    And,
    Or,
    Max,
    Min,
    Negate,
    Add,
    Sub,
    Mul,
    /// Division by a positive constant, rounded down.
    Floor,
    /// The non-negative remainder, or one that is only compared with zero.
    Remainder,
    Select,
    Equal,
    AtMost,
    Less,
    AtLeast,
    Greater,
}

pub enum AstExprKind<'c> {
    Integer(i64),
    Name(String),
    Operation(Operator, Vec<AstExpr<'c>>),
}

impl<'c> AstExpr<'c> {
    bind! {
        fn tag(&self) -> Result<usize> = isl_ast_expr_get_type;
        fn id(&self) -> Id<'c> = isl_ast_expr_id_get_id;
        fn value(&self) -> Val<'c> = isl_ast_expr_int_get_val;
        fn operator_tag(&self) -> Result<usize> = isl_ast_expr_op_get_type;
        fn argument_count(&self) -> Result<usize> = isl_ast_expr_op_get_n_arg;
        fn argument(&self, index: usize) -> AstExpr<'c> = isl_ast_expr_op_get_arg;
    }

    fn arguments(&self) -> Result<Vec<Self>> {
        Ok((0..self.argument_count()?).map(|index| self.argument(index)).collect())
    }

    pub fn kind(&self) -> Result<AstExprKind<'c>> {
        use Operator::*;
        /// In the order of `isl_ast_expr_op_type`.
        const OPERATORS: [Operator; 22] = [
            And, And, Or, Or, Max, Min, Negate, Add, Sub, Mul, Floor, Floor, Floor, Remainder,
            Remainder, Select, Select, Equal, AtMost, Less, AtLeast, Greater,
        ];
        Ok(match self.tag()? {
            0 => AstExprKind::Operation(OPERATORS[self.operator_tag()?], self.arguments()?),
            1 => AstExprKind::Name(self.id().name()?),
            _ => AstExprKind::Integer(self.value().to_integer()?),
        })
    }
}
