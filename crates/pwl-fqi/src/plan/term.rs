//! The terms of a regression, written as in an R formula.

use std::fmt;

use crate::limits;

/// A column such as `age`, a product such as `age:sex`, or a crossing such as `age*sex`, which
/// stands for `age`, `sex` and their product.
///
/// Each inner list is one product, and the outer list crosses them.
#[derive(Debug, Clone, PartialEq)]
pub struct Term(pub Vec<Vec<Variable>>);

/// A column, or a function of one.
#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// The column.
    pub column: String,
    /// What is applied to it.
    pub function: Option<Function>,
}

/// A function of a column of numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Function {
    /// `log(x)`: the natural logarithm.
    Log,
    /// `sqrt(x)`.
    Sqrt,
    /// `ns(x,3)`: a natural cubic spline with this many degrees of freedom.
    Spline(usize),
}

impl Term {
    /// The column with this very name, whatever characters it has.
    pub fn column(name: &str) -> Self {
        Self(vec![vec![Variable::plain(name)]])
    }

    /// The columns that it reads.
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flatten().map(|variable| &variable.column)
    }

    /// The products that it stands for, those of fewer parts first. There are none if they would
    /// pass the limit on coefficients.
    pub(crate) fn products(&self) -> Option<Vec<Vec<&Variable>>> {
        let crossed = self.0.len();
        if crossed > limits::COEFFICIENTS.ilog2() as usize {
            return None;
        }
        let mut subsets: Vec<u32> = (1..1 << crossed).collect();
        subsets.sort_by_key(|subset| subset.count_ones());
        let product = |subset: u32| {
            let members = (0..crossed).filter(|place| subset >> place & 1 == 1);
            members.flat_map(|place| &self.0[place]).collect()
        };
        Some(subsets.into_iter().map(product).collect())
    }
}

impl Variable {
    /// The column itself.
    pub fn plain(column: &str) -> Self {
        Self {
            column: column.to_owned(),
            function: None,
        }
    }

    fn call(text: &str) -> Option<Self> {
        let (name, arguments) = text.strip_suffix(')')?.split_once('(')?;
        let (column, function) = match name.trim_end() {
            "log" => (arguments, Function::Log),
            "sqrt" => (arguments, Function::Sqrt),
            "ns" => {
                let (column, df) = arguments.rsplit_once(',')?;
                let named = df.split_once('=').filter(|(name, _)| name.trim() == "df");
                let df = named.map_or(df, |(_, df)| df).trim().parse().ok()?;
                limits::SPLINE_DF.contains(&df).then_some(())?;
                (column, Function::Spline(df))
            }
            _ => return None,
        };
        Some(Self {
            column: column.trim().to_owned(),
            function: Some(function),
        })
    }
}

impl From<&str> for Term {
    /// Reads `age`, `age:sex`, `age*sex`, `log(x)`, `sqrt(x)` or `ns(x,3)`. Any other text is the
    /// name of a column.
    fn from(text: &str) -> Self {
        let variable = |text: &str| Variable::call(text).unwrap_or_else(|| Variable::plain(text));
        let product = |text| split_outside_brackets(text, ':').map(variable).collect();
        Self(split_outside_brackets(text, '*').map(product).collect())
    }
}

/// The trimmed parts of a text, so that `age,ns(x,3)` has two between its commas. Brackets that do
/// not pair up are ordinary characters.
pub fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut depth, are_paired) = (
        0_usize,
        text.matches('(').count() == text.matches(')').count(),
    );
    let separates = move |c: char| {
        depth = (depth + usize::from(c == '(' && are_paired)).saturating_sub(usize::from(c == ')'));
        c == separator && depth == 0
    };
    text.split(separates).map(str::trim)
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let column = &self.column;
        match self.function {
            None => f.write_str(column),
            Some(Function::Log) => write!(f, "log({column})"),
            Some(Function::Sqrt) => write!(f, "sqrt({column})"),
            Some(Function::Spline(df)) => write!(f, "ns({column},{df})"),
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let product = |product: &Vec<Variable>| {
            Vec::from_iter(product.iter().map(Variable::to_string)).join(":")
        };
        f.write_str(&Vec::from_iter(self.0.iter().map(product)).join("*"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crossing_expands_in_the_order_of_an_r_formula() {
        let term = Term::from("a * log(b):c * ns(d, df = 2)");
        let products = term.products().unwrap().into_iter();
        let names = products.map(|product| Term(vec![product.into_iter().cloned().collect()]));
        assert_eq!(
            Vec::from_iter(names.map(|term| term.to_string())).join(" + "),
            "a + log(b):c + ns(d,2) + a:log(b):c + a:ns(d,2) + log(b):c:ns(d,2) + a:log(b):c:ns(d,2)"
        );
    }

    #[test]
    fn other_brackets_are_part_of_a_name() {
        for name in ["weight (kg)", "exp(x)", "ns(x,0)", "dose (mg:kg)"] {
            assert_eq!(Term::from(name), Term::column(name));
        }
        let term = Term::from("log(weight (kg))");
        assert_eq!(Vec::from_iter(term.columns()), ["weight (kg)"]);
    }
}
