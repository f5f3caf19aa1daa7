use bn_cpd::{Factor, FactorError};

#[test]
fn algebra_follows_variables_not_positions() {
    let f = Factor::new(&[(7, 2), (3, 3)], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    let g = Factor::new(&[(9, 2), (7, 2)], [10.0, 20.0, 30.0, 40.0]).unwrap();
    let product = f.product(&g).unwrap();
    assert_eq!(Vec::from_iter(product.scope()), [(7, 2), (3, 3), (9, 2)]);
    assert_eq!(product.value(&[1, 2, 0]), Some(120.0));
    assert_eq!(product.value(&[1, 3, 0]), None);
    assert_eq!(product.sum_out(&[3, 9]).values(), [240.0, 900.0]);
    assert_eq!(product.max_out(&[7]).values(), [80.0, 160.0, 100.0, 200.0, 120.0, 240.0]);
    assert_eq!(product.slice(3, 1).unwrap().values(), [20.0, 60.0, 100.0, 200.0]);
    assert_eq!(f.sum_out(&[3, 7, 8]).values(), [21.0]);
}

#[test]
fn bad_factors_are_refused() {
    assert_eq!(Factor::new(&[(1, 2), (1, 2)], [0.0; 4]), Err(FactorError::Scope(1)));
    assert_eq!(Factor::new(&[(1, 0)], []), Err(FactorError::Scope(1)));
    assert_eq!(Factor::new(&[(1, 2)], [1.0]), Err(FactorError::Length { expected: 2, found: 1 }));
    assert_eq!(Factor::new(&[], [-1.0]), Err(FactorError::Value(-1.0)));
    let ones = |variable, states| Factor::new(&[(variable, states)], vec![1.0; states]).unwrap();
    assert_eq!(ones(0, 2).product(&ones(0, 3)), Err(FactorError::Scope(0)));
    assert_eq!(ones(0, 100_000).product(&ones(1, 100_000)), Err(FactorError::TooLarge(1e10)));
    assert_eq!(ones(0, 2).slice(0, 2), Err(FactorError::NoSuchState { variable: 0, state: 2 }));
}
