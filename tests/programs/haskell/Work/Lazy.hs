-- The time is in thunks and local closures.
module Work.Lazy (nthPrime) where

nthPrime :: Int -> Int
nthPrime n = sieve [2 .. 1000 * n] !! n
  where
    sieve (p : rest) = p : sieve [x | x <- rest, x `rem` p /= 0]
    sieve [] = []
{-# NOINLINE nthPrime #-}
