//! Arithmetic on numbers with units, such as `21891 * 3`, `5ms` or `baseline * 1.1`.

/// Limits that keep a hostile expression from exhausting the stack.
const MAX_NESTING: usize = 32;
const MAX_LENGTH: usize = 4096;

/// What a number measures, as powers of time and of size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Dimension {
    time: i32,
    size: i32,
}

impl Dimension {
    pub(crate) const PLAIN: Self = Self { time: 0, size: 0 };
    pub(crate) const TIME: Self = Self { time: 1, size: 0 };
    pub(crate) const SIZE: Self = Self { time: 0, size: 1 };

    fn times(self, other: Self, power: i32) -> Self {
        Self { time: self.time + power * other.time, size: self.size + power * other.size }
    }
}

/// Each unit in nanoseconds or bytes.
const UNITS: &[(&str, f64, Dimension)] = &[
    ("ns", 1.0, Dimension::TIME),
    ("us", 1e3, Dimension::TIME),
    ("µs", 1e3, Dimension::TIME),
    ("μs", 1e3, Dimension::TIME),
    ("ms", 1e6, Dimension::TIME),
    ("s", 1e9, Dimension::TIME),
    ("m", 60e9, Dimension::TIME),
    ("min", 60e9, Dimension::TIME),
    ("h", 3600e9, Dimension::TIME),
    ("B", 1.0, Dimension::SIZE),
    ("kB", 1e3, Dimension::SIZE),
    ("MB", 1e6, Dimension::SIZE),
    ("GB", 1e9, Dimension::SIZE),
    ("KiB", 1024.0, Dimension::SIZE),
    ("MiB", 1_048_576.0, Dimension::SIZE),
    ("GiB", 1_073_741_824.0, Dimension::SIZE),
    ("%", 0.01, Dimension::PLAIN),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Number(f64),
    Baseline,
    Operator(char),
}

/// An expression whose units were checked, in postfix order.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Quantity(Vec<Step>);

impl Quantity {
    /// Reads `text` as a quantity of the `wanted` dimension, which `baseline` has too.
    pub(crate) fn parse(text: &str, wanted: Dimension) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("an expression may be at most {MAX_LENGTH} bytes long"));
        }
        let mut parser = Parser { rest: text, steps: Vec::new(), wanted };
        let found = parser.sum(0)?;
        if !parser.rest.trim().is_empty() {
            return Err(format!("cannot read `{}` after the number", parser.rest.trim()));
        }
        let quantity = Self(parser.steps);
        let constant = (!quantity.uses_baseline()).then(|| quantity.value(0.0));
        if constant.is_some_and(|value| !value.is_finite()) {
            return Err(format!("`{}` is not a finite number", text.trim()));
        }
        match (found, wanted) {
            _ if found == wanted => Ok(quantity),
            (Dimension::PLAIN, Dimension::SIZE) => Ok(quantity),
            (Dimension::PLAIN, Dimension::TIME) if constant == Some(0.0) => Ok(quantity),
            (Dimension::PLAIN, _) => Err("a time needs a unit: ns, us, ms or s".to_owned()),
            (_, Dimension::TIME) => Err(format!("`{}` is not a time", text.trim())),
            (_, Dimension::SIZE) => Err(format!("`{}` is not a size", text.trim())),
            _ => Err(format!("`{}` has a unit, but this is a plain number", text.trim())),
        }
    }

    pub(crate) fn uses_baseline(&self) -> bool {
        self.0.contains(&Step::Baseline)
    }

    /// The value, in nanoseconds or bytes where it has a unit.
    pub(crate) fn value(&self, baseline: f64) -> f64 {
        if let [Step::Number(number)] = self.0[..] {
            return number;
        }
        let mut stack = Vec::new();
        for step in &self.0 {
            let value = match *step {
                Step::Number(number) => number,
                Step::Baseline => baseline,
                Step::Operator(operator) => {
                    let right = stack.pop().unwrap_or(f64::NAN);
                    apply(stack.pop().unwrap_or(f64::NAN), operator, right)
                }
            };
            stack.push(value);
        }
        stack.pop().unwrap_or(f64::NAN)
    }
}

fn apply(left: f64, operator: char, right: f64) -> f64 {
    match operator {
        '+' => left + right,
        '-' => left - right,
        '*' => left * right,
        _ => left / right,
    }
}

struct Parser<'a> {
    rest: &'a str,
    steps: Vec<Step>,
    wanted: Dimension,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, any_of: &[char]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let next = self.rest.chars().next().filter(|next| any_of.contains(next))?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Folds constants, so that a condition costs one comparison a row.
    fn push_operator(&mut self, operator: char) {
        if let [.., Step::Number(left), Step::Number(right)] = self.steps[..] {
            self.steps.truncate(self.steps.len() - 2);
            self.steps.push(Step::Number(apply(left, operator, right)));
        } else {
            self.steps.push(Step::Operator(operator));
        }
    }

    fn sum(&mut self, depth: usize) -> Result<Dimension, String> {
        let mut dimension = self.product(depth)?;
        while let Some(operator) = self.eat(&['+', '-']) {
            dimension = match (dimension, self.product(depth)?) {
                (left, right) if left == right => left,
                (Dimension::SIZE, Dimension::PLAIN) | (Dimension::PLAIN, Dimension::SIZE) => {
                    Dimension::SIZE
                }
                _ => return Err(format!("the two sides of `{operator}` have different units")),
            };
            self.push_operator(operator);
        }
        Ok(dimension)
    }

    fn product(&mut self, depth: usize) -> Result<Dimension, String> {
        let mut dimension = self.factor(depth)?;
        while let Some(operator) = self.eat(&['*', '/']) {
            dimension = dimension.times(self.factor(depth)?, if operator == '*' { 1 } else { -1 });
            self.push_operator(operator);
        }
        Ok(dimension)
    }

    fn factor(&mut self, depth: usize) -> Result<Dimension, String> {
        if depth > MAX_NESTING {
            return Err(format!("an expression may nest at most {MAX_NESTING} deep"));
        }
        if let Some(sign) = self.eat(&['-', '+']) {
            self.steps.push(Step::Number(0.0));
            let dimension = self.factor(depth + 1)?;
            self.push_operator(sign);
            return Ok(dimension);
        }
        let dimension = if self.eat(&['(']).is_some() {
            let dimension = self.sum(depth + 1)?;
            self.eat(&[')']).ok_or("a `)` is missing")?;
            dimension
        } else if let Some(rest) = self.rest.strip_prefix("baseline") {
            self.rest = rest;
            self.steps.push(Step::Baseline);
            self.wanted
        } else {
            let number = self.number()?;
            self.steps.push(Step::Number(number));
            Dimension::PLAIN
        };
        Ok(dimension.times(self.unit()?, 1))
    }

    fn number(&mut self) -> Result<f64, String> {
        let start = self.rest;
        if let Some(rest) = start.strip_prefix("0x") {
            self.rest = rest;
            let digits = self.take_while(|next| next.is_ascii_hexdigit());
            let number = u64::from_str_radix(digits, 16);
            return number.map(|number| number as f64).map_err(|error| error.to_string());
        }
        self.take_while(|next| next.is_ascii_digit() || matches!(next, '.' | '_'));
        if let Some(exponent) = self.rest.strip_prefix(['e', 'E']) {
            self.rest = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            self.take_while(|next| next.is_ascii_digit());
        }
        let digits = start[..start.len() - self.rest.len()].replace('_', "");
        digits.parse().map_err(|_| match start.trim() {
            "" => "a number is missing".to_owned(),
            found => format!("expected a number, found `{found}`"),
        })
    }

    fn unit(&mut self) -> Result<Dimension, String> {
        self.rest = self.rest.trim_start();
        let name = self.take_while(|next| next.is_alphabetic() || next == '%');
        if name.is_empty() {
            return Ok(Dimension::PLAIN);
        }
        let &(_, scale, dimension) = UNITS.iter().find(|unit| unit.0 == name).ok_or_else(|| {
            format!("unknown unit `{name}`; use ns, us, ms, s, B, kB, MB, GB, KiB, MiB, GiB or %")
        })?;
        self.steps.push(Step::Number(scale));
        self.push_operator('*');
        Ok(dimension)
    }
}
