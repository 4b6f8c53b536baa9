//! Has rayon's threads work for the call that began a parallel loop.
//!
//! A loop is cut into pieces, which any thread may take. Each piece adopts the parent once, however
//! many items it has, and so does each step that joins two results.

use rayon::iter::plumbing::{
    Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer,
};
use rayon::iter::{IndexedParallelIterator, ParallelIterator};
use scope_core::{Adoption, Parent};

/// Adds [`profiled`](Self::profiled) to every parallel iterator.
pub trait ProfileIterator: ParallelIterator {
    /// Puts the calls that are made for the items under this thread's innermost open call.
    ///
    /// ```
    /// use rayon::prelude::*;
    /// use scope::ProfileIterator;
    ///
    /// scope::region!("solve");
    /// [1.0, 2.0].par_iter().profiled().for_each(|_| {
    ///     scope::region!("row"); // under `solve`, on any thread
    /// });
    /// ```
    fn profiled(self) -> ProfiledIterator<Self> {
        ProfiledIterator(Adopting {
            base: self,
            parent: Parent::current(),
        })
    }
}

impl<I: ParallelIterator> ProfileIterator for I {}

/// The parallel iterator that [`ProfileIterator::profiled`] returns.
#[derive(Clone, Debug)]
#[must_use = "iterator adaptors are lazy and do nothing unless consumed"]
pub struct ProfiledIterator<I>(Adopting<I>);

/// A part of rayon's plumbing that will work for a parent.
#[derive(Clone, Debug)]
struct Adopting<T> {
    base: T,
    parent: Parent,
}

/// One that is at work.
struct Adopted<T> {
    base: T,
    adoption: Adoption,
}

fn adopting<T>(base: T, parent: Parent) -> Adopting<T> {
    Adopting { base, parent }
}

impl<T> Adopting<T> {
    fn begin<U>(self, start: impl FnOnce(T) -> U) -> Adopted<U> {
        let adoption = self.parent.adopt();
        let base = start(self.base);
        Adopted { base, adoption }
    }
}

impl<I: ParallelIterator> ParallelIterator for ProfiledIterator<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        (self.0.base).drive_unindexed(adopting(consumer, self.0.parent))
    }

    fn opt_len(&self) -> Option<usize> {
        self.0.base.opt_len()
    }
}

impl<I: IndexedParallelIterator> IndexedParallelIterator for ProfiledIterator<I> {
    fn len(&self) -> usize {
        self.0.base.len()
    }

    fn drive<C: Consumer<I::Item>>(self, consumer: C) -> C::Result {
        self.0.base.drive(adopting(consumer, self.0.parent))
    }

    fn with_producer<C: ProducerCallback<I::Item>>(self, callback: C) -> C::Output {
        self.0.base.with_producer(adopting(callback, self.0.parent))
    }
}

impl<T, C: Consumer<T>> Consumer<T> for Adopting<C> {
    type Folder = Adopted<C::Folder>;
    type Reducer = Adopting<C::Reducer>;
    type Result = C::Result;

    fn split_at(self, index: usize) -> (Self, Self, Self::Reducer) {
        let ((left, right, reducer), parent) = (self.base.split_at(index), self.parent);
        (
            adopting(left, parent),
            adopting(right, parent),
            adopting(reducer, parent),
        )
    }

    fn into_folder(self) -> Self::Folder {
        self.begin(C::into_folder)
    }

    fn full(&self) -> bool {
        self.base.full()
    }
}

impl<T, C: UnindexedConsumer<T>> UnindexedConsumer<T> for Adopting<C> {
    fn split_off_left(&self) -> Self {
        adopting(self.base.split_off_left(), self.parent)
    }

    fn to_reducer(&self) -> Self::Reducer {
        adopting(self.base.to_reducer(), self.parent)
    }
}

impl<T, R: Reducer<T>> Reducer<T> for Adopting<R> {
    fn reduce(self, left: T, right: T) -> T {
        self.begin(|reducer| reducer.reduce(left, right)).base
    }
}

impl<T, F: Folder<T>> Folder<T> for Adopted<F> {
    type Result = F::Result;

    fn consume(self, item: T) -> Self {
        let base = self.base.consume(item);
        Self { base, ..self }
    }

    fn consume_iter<I: IntoIterator<Item = T>>(self, items: I) -> Self {
        let base = self.base.consume_iter(items);
        Self { base, ..self }
    }

    fn complete(self) -> F::Result {
        let result = self.base.complete();
        drop(self.adoption);
        result
    }

    fn full(&self) -> bool {
        self.base.full()
    }
}

// What follows is for `zip`, `enumerate` and their like, which pull the items themselves.

impl<T, C: ProducerCallback<T>> ProducerCallback<T> for Adopting<C> {
    type Output = C::Output;

    fn callback<P: Producer<Item = T>>(self, producer: P) -> C::Output {
        self.base.callback(adopting(producer, self.parent))
    }
}

impl<P: Producer> Producer for Adopting<P> {
    type Item = P::Item;
    type IntoIter = Adopted<P::IntoIter>;

    fn into_iter(self) -> Self::IntoIter {
        self.begin(P::into_iter)
    }

    fn min_len(&self) -> usize {
        self.base.min_len()
    }

    fn max_len(&self) -> usize {
        self.base.max_len()
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let (left, right) = self.base.split_at(index);
        (adopting(left, self.parent), adopting(right, self.parent))
    }

    fn fold_with<F: Folder<P::Item>>(self, folder: F) -> F {
        self.begin(|producer| producer.fold_with(folder)).base
    }
}

impl<I: Iterator> Iterator for Adopted<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.base.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.base.size_hint()
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(self, first: B, step: F) -> B {
        self.base.fold(first, step)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Adopted<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.base.next_back()
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Adopted<I> {}
