mod syntax {
    pub mod tokens {
        pub struct Lexer(pub usize);

        impl Lexer {
            pub fn advance(&mut self) {
                self.0 += 1
            }
        }

        impl Iterator for Lexer {
            type Item = usize;
            fn next(&mut self) -> Option<usize> {
                self.advance();
                (self.0 < 9).then(|| self.0)
            }
        }

        pub fn count<T: Iterator>(items: T) -> usize {
            items.count()
        }
    }
}

fn main() {
    println!("{}", syntax::tokens::count(syntax::tokens::Lexer(0)));
}
