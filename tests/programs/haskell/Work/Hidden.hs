-- The time is in functions that are not exported, and so have no symbol.
module Work.Hidden (runHidden, descend, (<+>)) where

fib :: Int -> Int
fib n = if n < 2 then 1 else fib (n - 1) + fib (n - 2) -- FIB
{-# NOINLINE fib #-}

runHidden :: Int -> Int
runHidden n = fib n <+> 1
{-# NOINLINE runHidden #-}

descend :: Int -> Int
descend 0 = runHidden 44 -- longer than the wait between two whole readings of the stack
descend n = descend (n - 1) `div` 3 + n
{-# NOINLINE descend #-}

(<+>) :: Int -> Int -> Int
a <+> b = a + b
{-# NOINLINE (<+>) #-}
