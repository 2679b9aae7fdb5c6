//! The attribute `roctx::instrument`. It only adds a statement to a function's body, for which the
//! compiler's own tokens are enough.

use proc_macro::{Delimiter, Group, Literal, TokenStream, TokenTree};

/// Documented where `roctx` exports it.
#[proc_macro_attribute]
pub fn instrument(argument: TokenStream, item: TokenStream) -> TokenStream {
    instrumented(argument, item.clone()).unwrap_or_else(|problem| {
        // The item stays, so that its users do not fail too.
        tokens(&format!("::core::compile_error!({problem:?});")).into_iter().chain(item).collect()
    })
}

fn instrumented(argument: TokenStream, item: TokenStream) -> Result<TokenStream, &'static str> {
    const MISPLACED: &str = "`#[roctx::instrument]` belongs on a function with a body";

    let mut item: Vec<_> = item.into_iter().collect();
    let Some(TokenTree::Group(body)) = item.pop() else { return Err(MISPLACED) };
    let keyword = item.iter().position(|token| is(token, "fn")).ok_or(MISPLACED)?;
    let function = item.get(keyword + 1).ok_or(MISPLACED)?.to_string();
    let has_qualifier = |word| item[..keyword].iter().any(|token| is(token, word));
    if has_qualifier("const") {
        return Err("a `const fn` cannot open a range");
    }

    let text = if argument.is_empty() {
        TokenTree::from(Literal::string(function.trim_start_matches("r#"))).into()
    } else {
        argument
    };
    // Other tasks run on the thread while this one waits, so its range must stay off the stack.
    let opener = if has_qualifier("async") { "start" } else { "range" };
    let mut guard = tokens(&format!("let _roctx_range = ::roctx::{opener}"));
    guard.extend([TokenTree::from(Group::new(Delimiter::Parenthesis, text))]);
    guard.extend(tokens(";"));

    let mut statements: Vec<_> = match body.delimiter() {
        Delimiter::Brace => body.stream().into_iter().collect(),
        // A `$body:block` of a declarative macro.
        _ => vec![body.clone().into()],
    };
    let is_inner_attribute = |three: &&[TokenTree]| is(&three[0], "#") && is(&three[1], "!");
    let first = 3 * statements.chunks_exact(3).take_while(is_inner_attribute).count();
    statements.splice(first..first, guard);
    let mut instrumented = Group::new(Delimiter::Brace, statements.into_iter().collect());
    instrumented.set_span(body.span());
    Ok(item.into_iter().chain([instrumented.into()]).collect())
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn tokens(code: &str) -> TokenStream {
    code.parse().expect("the macro's own code is well formed")
}
