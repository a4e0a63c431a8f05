//! The proof that no work-item depends on another across stages, or only on those of its own work-group.
//!
//! Between two launches, every work-item waits for all others. Without that wait, a pair of accesses from different stages
//! can go wrong if they touch one byte and one of them writes. [`overlap`] says who can be the two parties:
//!
//! | Answer | Example | Then |
//! |---|---|---|
//! | Nobody | `t[2 * i]` and `t[2 * i + 1]` | The order does not matter |
//! | One work-item | `t[i]` and `t[i]` | It runs its stages in order anyway |
//! | One work-group | `t[i]` and `t[group_id * local_size]` | A barrier goes between the stages |
//! | Unknown | `t[i]` and `t[i + 1]` | The plan is refused |

use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};

use super::stages::{Site, Stages};
use crate::analysis::footprint::algebra::Ceiling;
use crate::analysis::footprint::{Object, Sharing, overlap, planes};
use crate::analysis::origin::AccessKind;
use crate::llvm::{Error, Result};

/// Every pair of accesses to one buffer is compared, so their number has a limit.
const MAX_PAIRS: usize = 1 << 18;
const FEW_SITES: usize = 16;

/// Two accesses of different stages, one a write, that may touch the same byte.
pub struct Dependence {
    pub earlier: Site,
    pub later: Site,
    pub sharing: Sharing,
}

#[derive(Default)]
pub struct Hazards {
    pub dependences: Vec<Dependence>,
    /// The stages that a barrier must precede, ascending.
    pub barriers: Vec<usize>,
    /// What the proof asks of the launch.
    pub conditions: IndexSet<Ceiling>,
    pairs: usize,
}

impl Hazards {
    pub fn find(stages: &Stages) -> Result<Hazards> {
        log::debug!("looking for races; '?' is a value that has no name, such as the byte within an access");
        let mut hazards = Hazards::default();
        let pairs = hazards.conflicts(stages, stages.sites(), |earlier, later| earlier.stage < later.stage)?;
        for (earlier, later) in pairs {
            hazards.add(stages, earlier, later)?;
        }
        Ok(hazards)
    }

    /// The pairs of sites that touch one object, with a write among them, in the order of the second. `is_pair` must
    /// hold for a leading part of the sites up to the second. Too many are refused before any is compared.
    pub fn conflicts(
        &mut self,
        stages: &Stages,
        sites: impl Iterator<Item = Site>,
        is_pair: impl Fn(Site, Site) -> bool,
    ) -> Result<Vec<(Site, Site)>> {
        let sites: Vec<_> = sites.collect();
        let planes = self.planes(stages, &sites);
        // For each object and each of its planes: all sites so far, and the writes among them.
        let (mut seen, mut pairs) = (HashMap::<Object, BTreeMap<_, (Vec<_>, Vec<_>)>>::new(), Vec::new());
        for site in sites {
            let (touch, plane) = (stages.touch(site), planes.get(&site).copied());
            let seen = seen.entry(touch.object).or_default();
            let (all, writes) = seen.entry(plane).or_default();
            all.push(site);
            if touch.writes() {
                writes.push(site);
            }
            let lists = match plane {
                Some(_) => [None, plane].iter().filter_map(|each| seen.get(each)).collect(),
                None => Vec::from_iter(seen.values()),
            };
            for partners in lists.into_iter().map(|(all, writes)| if touch.writes() { all } else { writes }) {
                pairs
                    .extend(partners.iter().map(|&other| (other, site)).take_while(|&(other, _)| is_pair(other, site)));
            }
            if self.pairs + pairs.len() > MAX_PAIRS {
                let problem = format!("it has over {MAX_PAIRS} pairs of accesses to compare; split the plan");
                return Err(Error::new(problem));
            }
        }
        self.pairs += pairs.len();
        Ok(pairs)
    }

    /// The [`planes`] of the buffers that have many accesses.
    fn planes(&mut self, stages: &Stages, sites: &[Site]) -> HashMap<Site, i128> {
        let (mut by_object, mut numbered) = (IndexMap::<_, Vec<_>>::new(), HashMap::new());
        for &site in sites.iter().filter(|&&site| !stages.touch(site).is_local) {
            by_object.entry(stages.touch(site).object).or_default().push(site);
        }
        for (_, sites) in
            by_object.iter().filter(|(object, sites)| stages.written.contains(object) && sites.len() > FEW_SITES)
        {
            let spans: Vec<_> = sites.iter().map(|&site| stages.span(site)).collect();
            for (&site, plane) in sites.iter().zip(planes(stages.atoms, &spans)) {
                if let Some(plane) = plane {
                    self.rely_on(stages, site);
                    numbered.insert(site, plane);
                }
            }
        }
        numbered
    }

    /// Notes the conditions under which a site's span is right.
    fn rely_on(&mut self, stages: &Stages, site: Site) {
        let own = stages.span(site).into_iter().flat_map(|span| &span.conditions);
        self.conditions.extend(stages.footprints[site.stage].conditions.iter().chain(own).cloned());
    }

    /// Pairs come in the order of their later stage, so putting each barrier as late as possible needs the fewest.
    fn add(&mut self, stages: &Stages, earlier: Site, later: Site) -> Result<()> {
        let sharing = if stages.touch(earlier).is_local {
            // The later stage reuses the memory, so the earlier one must be done with it.
            Sharing::Group
        } else {
            self.compare(stages, earlier, later)
        };
        match sharing {
            Sharing::Nobody => return Ok(()),
            Sharing::Unknown => return Err(race(stages, earlier, later)),
            Sharing::Group if self.barriers.last().is_none_or(|&last| last <= earlier.stage) => {
                self.barriers.push(later.stage);
            }
            _ => {}
        }
        self.dependences.push(Dependence { earlier, later, sharing });
        Ok(())
    }

    /// Also notes the conditions that the answer rests on.
    pub fn compare(&mut self, stages: &Stages, first: Site, second: Site) -> Sharing {
        let (Some(left), Some(right)) = (stages.span(first), stages.span(second)) else { return Sharing::Unknown };
        self.rely_on(stages, first);
        self.rely_on(stages, second);
        log::debug!("  suppose that these meet: {}; {}", stages.describe(first), stages.describe(second));
        let sharing = overlap(stages.atoms, stages.facts.dimensions, left, right);
        let verdict = match sharing {
            Sharing::Nobody => "that cannot be, so they never meet",
            Sharing::Iteration(_) => "so one work-item makes both, in the same iteration",
            Sharing::Item => "so one work-item makes both",
            Sharing::Group => "so two work-items of one group may make them",
            Sharing::Unknown => "so any two work-items may make them, which is a race",
        };
        log::debug!("    {verdict}");
        sharing
    }
}

fn race(stages: &Stages, earlier: Site, later: Site) -> Error {
    let is_atomic = [earlier, later].iter().any(|&site| stages.touch(site).kind == AccessKind::Update);
    let [first, second] = [earlier, later].map(|site| stages.binding.stage_name(site.stage));
    let object = stages.object_name(stages.touch(later).object);
    let problem = match (stages.touch(earlier).writes(), stages.touch(later).writes()) {
        _ if is_atomic => format!("{first} and {second} share '{object}' through atomic or volatile accesses"),
        (true, false) => format!("{second} may read bytes of '{object}' that another work-item writes in {first}"),
        (true, true) => format!("{second} may overwrite bytes of '{object}' that another work-item writes in {first}"),
        (false, _) => format!("{second} may overwrite bytes of '{object}' that another work-item reads in {first}"),
    };
    stages.refusal(&problem, &[earlier, later], &format!("end the plan before {second}, and launch that separately"))
}
