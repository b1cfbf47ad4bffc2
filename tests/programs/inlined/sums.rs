struct Counter(u64);

impl Counter {
    #[inline(never)]
    fn sum(&self) -> u64 {
        (0..self.0).map(|n| n * n % 7).filter(|n| n % 2 == 1).sum()
    }
}

fn main() {
    println!("{}", Counter(std::env::args().count() as u64).sum());
}
