let rec tree_depth n = if n = 0 then 0 else 1 + tree_depth (n - 1)
let[@inline never] ( +| ) a b = max a b + 1
let () = List.iter (fun n -> print_int (tree_depth n +| 2)) [ 1; 2 ]
