//! Implements a trait for the pointers to its implementors.

/// Forwards the listed methods of a trait through `&T`, `Box<T>` and `Arc<T>`.
macro_rules! forward {
    ($trait:ident $methods:tt) => {
        forward!(@one $trait, &T, $methods);
        forward!(@one $trait, Box<T>, $methods);
        forward!(@one $trait, std::sync::Arc<T>, $methods);
    };
    (@one $trait:ident, $pointer:ty, { $(fn $name:ident(&self $(, $arg:ident: $type:ty)*) -> $output:ty;)* }) => {
        impl<T: $trait + ?Sized> $trait for $pointer {
            $(fn $name(&self $(, $arg: $type)*) -> $output {
                (**self).$name($($arg),*)
            })*
        }
    };
}
