#[inline(never)]
pub fn probe() {}
