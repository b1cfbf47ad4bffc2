let[@inline never] hot n =
  let total = ref 0 in
  for i = 1 to n do total := !total lxor (i * i) done;
  !total

let[@inline never] outer () =
  while Sys.time () < 0.2 do ignore (hot 1000000) done

let () = outer (); print_newline ()
