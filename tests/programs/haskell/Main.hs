-- Spends its time as its argument says, always under Main.repeatedly.
module Main (main) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Foreign.Ptr
import System.CPUTime
import System.Environment
import Work.Hidden
import Work.Lazy

foreign import ccall unsafe "spin" spinUnsafely :: Int -> IO Int
foreign import ccall safe "spin" spinSafely :: Int -> IO Int
foreign import ccall safe "call_back" callBack :: FunPtr (Int -> IO Int) -> Int -> IO Int
foreign import ccall "wrapper" wrap :: (Int -> IO Int) -> IO (FunPtr (Int -> IO Int))

repeatedly :: (Int -> IO Int) -> IO ()
repeatedly action = go 0
  where
    go n = do
      _ <- action n >>= evaluate
      now <- getCPUTime
      when (now < 300000000000) (go (n + 1))
{-# NOINLINE repeatedly #-}

work :: String -> Int -> IO Int
work "hidden" n = evaluate (runHidden (27 + n `mod` 2))
work "lazy" n = evaluate (nthPrime (900 + n))
work "deep" n = evaluate (descend (400000 + n))
work "garbage" n = evaluate (Map.size (foldl' (\m i -> Map.insert i i m) Map.empty [n .. 200000]))
work "unsafe" n = spinUnsafely n
work "safe" n = spinSafely n
work _ n = wrap (work "hidden") >>= \back -> callBack back n

main :: IO ()
main = do
  [what] <- getArgs
  done <- newEmptyMVar
  _ <- forkIO (repeatedly (work what) >> putMVar done ())
  takeMVar done
